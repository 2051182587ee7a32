# @package _global_
# The boxes that `boxexp embed --dim 5` builds from the training edges, scored on the split.
# They are not learned, so the run is labelled structure-aware.
dim: 5
solver:
  _target_: boxexp.tasks.graph.solvers.nest_boxes
