# @package _global_
task:
  _target_: boxexp.tasks.placement.PlacementTask

placement:
  scorer: both  # the ranker with the geometry's score as a feature; or ranker, or geometry, for one of them alone
  negatives: 256  # random candidates in each batch, for scorer=geometry
