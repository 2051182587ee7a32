# @package _global_
defaults:
  - wordnet_box
  - override /intersection: gumbel
  - override /volume: bessel
  - override /mining: nested

monitor: train/map
data:
  closure_percent: 100
  batch_size: 5000
parameterization:
  beta: 2.0
intersection:
  intersection_temperature: 0.01
volume:
  volume_temperature: 0.2
objective:
  negative_cap: 0.2
  negative_weight: 0.5
  stiffness: 10.0
mining:
  margin: 0.05
regularizer:
  weight: 0.004
initializer:
  maximum: 0.25
  delta_min: 0.2
  delta_max: 0.2
optimizer:
  lr: 0.05
  betas: [0.9, 0.98]
schedule:
  decay_share: 0.55
  validate_every: 1000
trainer:
  max_epochs: 60
  num_sanity_val_steps: 0
