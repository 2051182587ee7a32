# @package _global_
# The best boxes that we can learn at ten parameters a node, under the learned protocol. docs/boxes.md says why.
#
# It differs from wordnet_box in having Gumbel boxes, and two changes to the loss that are not in the paper:
# stiffness and early_pull. A setting that depends on data.closure_percent takes the nearest of the four
# that were tuned, all on validation data.
defaults:
  - wordnet_box
  - override /intersection: gumbel
  - override /volume: bessel

parameterization:
  beta: 2.0
intersection:
  intersection_temperature: "${nearest:${data.closure_percent},{0: 0.22, 10: 0.06, 25: 0.028, 50: 0.025}}"
volume:
  volume_temperature: 1.0
objective:
  negative_weight: "${nearest:${data.closure_percent},{0: 1.0, 10: 0.22, 25: 0.13, 50: 0.13}}"
  negative_cap: 0.2
  stiffness: "${nearest:${data.closure_percent},{0: 15.0, 10: 2.0, 25: 4.0, 50: 4.0}}"
  early_pull: "${nearest:${data.closure_percent},{0: 0.1, 10: 1.0, 25: 0.5, 50: 1.0}}"
regularizer:
  weight: "${nearest:${data.closure_percent},{0: 0.008, 10: 0.3, 25: 0.4, 50: 0.15}}"
initializer:
  maximum: 0.25
  delta_min: 0.2
  delta_max: 0.2
optimizer:
  lr: "${nearest:${data.closure_percent},{0: 0.22, 10: 0.15, 25: 0.09, 50: 0.05}}"
  betas: [0.9, 0.98]
schedule:
  decay_share: "${nearest:${data.closure_percent},{0: 0.3, 10: 0.55}}"
  validate_every: 50
trainer:
  max_epochs: "${nearest:${data.closure_percent},{0: 500, 10: 250, 25: 150, 50: 150}}"
