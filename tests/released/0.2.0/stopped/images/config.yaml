# format: 2
# source: bd691e2e34044b0c
seed: 1
dim: 4
engine: auto
threads: 1
start_from: null
monitor: auto
testing: end
schedule:
  _target_: boxexp.training.Schedule
  warmup_share: 0.0
  settle_share: 0.0
  ramp_share: 0.02
  decay_share: 0.8
  step_every: null
  step_factor: 1.0
  validate_every: 1
link:
  _target_: boxexp.objectives.Link
  radius: 2.0
  temperature: 1.0
  negative_weight: 1.0
task:
  _target_: boxexp.tasks.fewshot.FewShotTask
episodes:
  _target_: boxexp.tasks.fewshot.Episodes
  per_epoch: 4
  validation: 10
  test: 20
  size: 16
  train_size: 16
  least_area: 0.25
  jitter: 0.1
  take_turns: true
  cone_pairs: 64
  riemannian: false
prototype:
  _target_: boxexp.objectives.Prototype
  temperature: 0.19
  squared: false
figure: null
data:
  _target_: boxexp.tasks.fewshot.FewShotDataModule
  path: /tmp/fixtures/data/spots.zip
  classes: null
  ways: 2
  shots: 1
  queries: 3
  train_ways: 3
  train_shots: 1
  train_queries: 2
  stored_size: 16
  num_workers: 0
  split_seed: null
geometry:
  _target_: boxexp.geometries.Poincare
  dim: 4
  curvature: 1.0
  margin: 0.001
parameterization:
  _target_: boxexp.box.MinDeltaBoxTensor
  _partial_: true
  beta: 10.0
intersection:
  _target_: boxexp.box.HardIntersection
volume:
  _target_: boxexp.box.SoftVolume
  volume_temperature: 1.0
encoder:
  _target_: boxexp.encoders.Conv4Encoder
  scale: 0.9
  power: 0.2
  clip: null
  radius: null
objective:
  _target_: boxexp.objectives.Prototype
  temperature: 0.19
  squared: false
initializer:
  _target_: boxexp.geometries.points.UniformPoints
  scale: 0.1
regularizer: {}
mining: {}
optimizer:
  _target_: torch.optim.SGD
  lr: 0.001
metrics: {}
callbacks: {}
trainer:
  _target_: pytorch_lightning.Trainer
  max_epochs: 4
  accelerator: cpu
  devices: 1
  num_nodes: null
  precision: 32-true
  enable_progress_bar: false
logger: {}
published:
  source: Yang et al. 2024, Table 2, on all of CUB; its ProtoNet row is quoted from
    Khrulkov et al. 2020
  metric: test/accuracy
  when:
    data.ways: 5
    encoder.radius: null
    encoder.clip: null
  data:
    split: as published
  rows_by:
  - choices.geometry
  - choices.objective
  columns_by:
  - data.shots
  columns:
  - - 1
  - - 5
  rows:
  - - euclidean
    - prototype
    - - 51.31
      - 70.77
  - - poincare
    - prototype
    - - 65.01
      - 81.94
  - - poincare
    - uhcone
    - - 65.6
      - 82.61
choices:
  search: null
  recipe: default
  experiment: cub_hyperbolic
  logger: csv
  trainer: default
  callbacks: none
  metrics: none
  optimizer: sgd
  mining: none
  regularizer: none
  objective: prototype
  encoder: conv4
  volume: soft
  intersection: hard
  parameterization: min_delta
  geometry: poincare
  data: cub
  task: fewshot
  variant: cub_hyperbolic_default
  tuned: cub_hyperbolic_conv4
  initializer: poincare
