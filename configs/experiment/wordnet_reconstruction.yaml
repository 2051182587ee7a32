# @package _global_
# Boxes learn the whole closure from a random start, with negatives mined from their own false containments.
# Nothing is held out, so the settings were tuned on the same graph at another seed. They suit small files too.
#
# The Gumbel temperature is just enough to break the ties at log P = 0, which would cost MAP.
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
  intersection_temperature: 0.004
volume:
  volume_temperature: 0.2
objective:
  negative_cap: 0.2
  stiffness: 10.0
mining:
  margin: 0.05
regularizer:
  weight: 0.001
initializer:
  maximum: 0.25
  delta_min: 0.2
  delta_max: 0.2
optimizer:
  lr: 0.03
  betas: [0.9, 0.98]
schedule:
  decay_share: 0.55
  validate_every: 50
trainer:
  max_epochs: 100

published: null
