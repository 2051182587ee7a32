# @package _global_
# Euclidean disks (Suzuki et al. 2019), on the splits and the F1 of wordnet_box.
# The settings were chosen on validation data at data.closure_percent=10.
defaults:
  - override /geometry: disk
  - override /objective: margin

dim: 9  # with the radius, a node has ten parameters
data:
  negatives: 4
objective:
  margin: 0.5
optimizer:
  lr: 0.1
schedule:
  validate_every: 40
trainer:
  max_epochs: 120

published:
  source: Suzuki et al. 2019 (as others quote it), at ten numbers a node
  metric: test/f1
  when:
    data.path: null
    data.subtree: null
    data.hide_directions: false
    encoder._target_: boxexp.encoders.ShallowEncoder
    geometry.dim: 9
    objective._target_: boxexp.objectives.Margin
  rows_by: [choices.geometry]
  columns_by: [data.closure_percent]
  columns: [[0], [10], [25], [50]]
  rows:
    - [disk, [45.6, 54.0, 65.8, 72.0]]
