# @package _global_
# Patel et al. 2020, which the box paper follows. It takes up to 5,000 epochs, each over all the boxes.
data:
  batch_size: 5000
  min_batches: 1
  filter_negatives: false
volume:
  volume_temperature: "${nearest:${data.closure_percent},{0: 0.294, 10: 0.391, 25: 0.319, 50: 0.256}}"
objective:
  negative_cap: 0.0
  negative_weight: 1.0
regularizer:
  weight: "${nearest:${data.closure_percent},{0: 4.55e-5, 10: 1.735e-3, 25: 2.187e-3, 50: 1.015e-3}}"
  reduction: sum
  relative: false
  lazy: false
initializer:
  maximum: 1.0
optimizer:
  _target_: torch.optim.Adam
  lr: "${nearest:${data.closure_percent},{0: 0.043, 10: 0.0066, 25: 0.0097, 50: 0.0028}}"
  betas: [0.9, 0.999]
schedule:
  decay_share: 0.0
trainer:
  max_epochs: 5000
