# A hyperbolic link model is trained first, and the end with the smaller norm is the parent (Yang et al. 2024).
sources: [norms]
link_model:  # that model's run has these settings in place of this run's
  dim: 10
  geometry:
    _target_: boxexp.geometries.Poincare
    dim: ${..dim}
    margin: 1.0e-3
  initializer:
    _target_: boxexp.geometries.points.UniformPoints
    scale: 0.1
  objective:
    _target_: boxexp.objectives.Link
    radius: 0.0
    temperature: 1.0
    negative_weight: 1.0
  optimizer:
    _target_: boxexp.training.LazyAdam
    lr: 0.04
    betas: [0.9, 0.99]
  data:
    batch_size: 30000
    min_batches: 10
    negatives: 1
  schedule:
    _target_: boxexp.training.Schedule
    decay_share: 0.5
    validate_every: 50
  trainer:
    max_epochs: 100
