# @package _global_
defaults:
  - wordnet_box
  - override /intersection: gumbel
  - override /volume: bessel

parameterization:
  beta: 2.0
intersection:
  intersection_temperature: 0.07
volume:
  volume_temperature: 1.0
objective:
  negative_weight: 0.45
  negative_cap: 0.5
  stiffness: 1.0
  early_negatives: 3.0
  early_pull: 1.0
regularizer:
  weight: 0.2
initializer:
  maximum: 0.25
  delta_min: 0.2
  delta_max: 0.2
optimizer:
  lr: 0.1
  betas: [0.9, 0.98]
schedule:
  decay_share: 0.6
  validate_every: 100
trainer:
  max_epochs: 60
