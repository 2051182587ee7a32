# @package _global_
data:
  _target_: boxexp.data.images.load_images
  path: data/spots.zip
  classes: null
  ways: 5
  shots: 1
  queries: 15
  train_ways: 10
  train_shots: 2
  train_queries: 2
  stored_size: 160
episodes:
  _target_: boxexp.tasks.fewshot.Episodes
  per_epoch: 120
  validation: 1000
  test: 10000
  size: 64
  train_size: 48
  least_area: 0.25
  jitter: 0.1
  take_turns: true
  cone_pairs: 64
  riemannian: false
prototype:
  _target_: boxexp.objectives.Prototype
  temperature: 1.0
  squared: false
figure:
  _target_: boxexp.report.norms.extreme_norms
