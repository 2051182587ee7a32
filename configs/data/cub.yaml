# @package _global_
data:
  _target_: boxexp.data.images.load_images
  path: null  # CUB's folder or archive, or your own with a subfolder a class; with none, CUB is downloaded once
  classes: null  # keep only the first so many
  ways: 5
  shots: 1
  queries: 15  # of each class
  train_ways: 10
  train_shots: 2
  train_queries: 2
  stored_size: 160  # the short side of an image in the cache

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
  _target_: boxexp.report.norms.extreme_norms
