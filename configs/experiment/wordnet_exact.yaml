# @package _global_
# The boxes that `boxexp embed --dim 5` builds from the training edges, scored on the split. Structure-aware.
dim: 5
solver:
  _target_: boxexp.tasks.graph.solvers.nest_boxes
