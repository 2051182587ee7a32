# @package _global_
# With encoder=lstm, mnli_roberta is mnli_lstm.
data:
  max_pairs: null
  validation_pairs: 5000
  batch_size: 128
optimizer:
  _target_: boxexp.training.LazyAdam
  lr: 4.0e-3
  betas: [0.9, 0.99]
schedule:
  ramp_share: 0.0
  decay_share: 0.7
trainer:
  max_epochs: 2
  precision: auto-gpu
