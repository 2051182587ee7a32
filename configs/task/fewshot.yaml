# @package _global_
task:
  _target_: boxexp.tasks.fewshot.FewShotTask

episodes:
  _target_: boxexp.tasks.fewshot.Episodes
  per_epoch: 120
  validation: 1000
  test: 10000
  size: 64  # of the square that is scored
  train_size: 48
  least_area: 0.25  # of a training crop, as a share of its image
  jitter: 0.1
  take_turns: true  # the images of a training episode take turns as its support, on one pass of the encoder
  cone_pairs: 64  # of one class, and as many of two
  riemannian: false  # scale the gradient at the ball by (1 - c|x|²)² / 4

# The task's own loss. A cone objective is added to it.
prototype:
  _target_: boxexp.objectives.Prototype
  temperature: 1.0
  squared: false

figure:
  _target_: boxexp.tasks.fewshot.figure.extreme_norms
