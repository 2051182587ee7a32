# @package _global_
# Order embeddings (Vendrov et al. 2016), on the splits and the F1 of wordnet_box.
# The settings were chosen on validation data at data.closure_percent=10.
defaults:
  - override /geometry: order
  - override /objective: margin

dim: 10
data:
  negatives: 4
objective:
  negative_weight: 0.5
optimizer:
  lr: 0.1
schedule:
  validate_every: 40
trainer:
  max_epochs: 120

published:
  source: Ganea et al. 2018 (as others quote it), at dim 10 on the published split
  metric: test/f1
  when:
    data.path: null
    data.subtree: null
    data.hide_directions: false
    encoder._target_: boxexp.encoders.ShallowEncoder
    geometry.dim: 10
    objective._target_: boxexp.objectives.Margin
  rows_by: [choices.geometry]
  columns_by: [data.closure_percent]
  columns: [[0], [10], [25], [50]]
  rows:
    - [order, [43.0, 69.7, 79.4, 84.1]]
