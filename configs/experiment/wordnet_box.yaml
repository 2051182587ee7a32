# @package _global_
# Chheda et al. 2021, section 3.2: min-delta boxes, hard intersection, soft volume and a volume regulariser.
#
# Departures from the recipe of Patel et al. 2020, which the paper follows. They save epochs, and
# recipe=published undoes them:
#   - a negative's gradient is capped and halved, and a negative is never a training edge;
#   - the regulariser and Adam are lazy;
#   - boxes start closer together, and batches are smaller;
#   - the learning rate is higher, and falls to zero.
# As in that recipe, training draws two negatives an edge, where the paper says ten.
defaults:
  - override /regularizer: volume

dim: 5
data:
  batch_size: 2500
  min_batches: 50
volume:
  # In proportion to dim from 5 up, so that a box's log volume keeps its range.
  volume_temperature: "${nearest:${geometry.dim},{5: 0.39, 10: 0.8, 20: 1.6, 50: 4.0, 100: 8.0, 200: 16.0}}"
objective:
  negative_cap: 0.3
  negative_weight: 0.5
initializer:
  maximum: 0.2
optimizer:
  lr: 0.1
schedule:
  validate_every: 20
trainer:
  max_epochs: 60

published:
  source: Chheda et al. 2021, Table 5, at dim 5 on the published split
  metric: test/f1
  when:
    data.path: null
    data.subtree: null
    data.hide_directions: false
    encoder._target_: boxexp.encoders.ShallowEncoder
    geometry.dim: 5
    geometry.parameterization._target_: boxexp.box.MinDeltaBoxTensor
    objective._target_: boxexp.objectives.Containment
    objective.intersection._target_: boxexp.box.HardIntersection
    objective.volume._target_: boxexp.box.SoftVolume
  rows_by: [choices.regularizer]
  columns_by: [data.closure_percent]
  columns: [[0], [10], [25], [50]]
  rows:
    - [none, [44.2, 71.3, 81.1, 89.1]]
    - [volume, [59.4, 90.3, 91.9, 94.2]]
