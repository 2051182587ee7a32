# @package _global_
task:
  _target_: boxexp.tasks.fewshot.FewShotTask

episodes:
  _target_: boxexp.tasks.fewshot.Episodes
  per_epoch: 120  # how many episodes there are in an epoch, in a validation and in the test
  validation: 1000
  test: 10000
  size: 64  # the side of an image in validation and test, in pixels
  train_size: 48  # the side of a training crop
  least_area: 0.25  # the smallest training crop, as a share of its image
  jitter: 0.1  # the strength of the colour jitter
  take_turns: true  # if true, each image of a training episode serves in turn as an example and as a query
  cone_pairs: 64  # the cone term sees this many pairs from the same class, and as many from different classes
  riemannian: false  # if true, scale the gradient at the ball by (1 - c|x|²)² / 4

# The task's own loss. A cone objective is added to it.
prototype:
  _target_: boxexp.objectives.Prototype
  temperature: 1.0
  squared: false

figure:
  _target_: boxexp.tasks.fewshot.figure.extreme_norms
