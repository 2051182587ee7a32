# @package _global_
task:
  _target_: boxexp.tasks.placement.PlacementTask

placement:
  scorer: both  # ranker, geometry, or both, which gives the ranker the geometry's score as a feature
  negatives: 256  # with scorer=geometry, how many random candidates a batch has
