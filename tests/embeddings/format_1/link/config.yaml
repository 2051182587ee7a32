seed: 0
dim: 2
engine: auto
threads: 1
start_from: null
schedule:
  _target_: boxexp.tasks.schedule.Schedule
  warmup_share: 0.5
  settle_share: 0.1
  ramp_share: 0.0
  decay_share: 0.5
  validate_every: 10
link:
  _target_: boxexp.objectives.Link
  radius: 15.0
  temperature: 16.0
  negative_weight: 4.0
data:
  _target_: boxexp.data.sources.load_split
  path: garden.csv
  split_dir: null
  subtree: null
  closure_percent: 10
  hide_directions: true
  train_percent: 90
  batch_size: 30000
  min_batches: 10
  negatives: 5
  filter_negatives: true
  format: null
  encoding: null
  header: null
  child: null
  parent: null
  path_column: null
  separator: null
  cycles: merge
  undirected: false
geometry:
  _target_: boxexp.geometries.Poincare
  dim: 2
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
  _target_: boxexp.encoders.ShallowEncoder
objective:
  _target_: boxexp.objectives.UHCone
  weight: 0.1
  K: 0.1
  margin: 0.5
  negative_weight: 1.0
  level_margin: 0.1
  level: norm
initializer:
  _target_: boxexp.tasks.starts.UniformPoints
  scale: 0.1
regularizer: {}
optimizer:
  _target_: boxexp.tasks.optimizers.LazyAdam
  lr: 0.12
  betas:
  - 0.9
  - 0.99
  eps: 1.0e-08
trainer:
  _target_: pytorch_lightning.Trainer
  max_epochs: 20
  accelerator: cpu
  devices: 1
  enable_progress_bar: true
logger: {}
published:
  source: Yang et al. 2024, Table 1, on the authors' own split
  metric: test/auc
  when:
    data.path: null
    data.hide_directions: true
    data.train_percent: 90
  rows_by:
  - choices.encoder
  - choices.geometry
  - choices.objective
  columns_by:
  - data.subtree
  - dim
  columns:
  - - mammal
    - 2
  - - mammal
    - 5
  - - mammal
    - 10
  - - null
    - 2
  - - null
    - 5
  - - null
    - 10
  rows:
  - - shallow
    - euclidean
    - link
    - - 56.45
      - 63.76
      - 65.81
      - 54.08
      - 54.82
      - 59.17
  - - shallow
    - poincare
    - link
    - - 60.67
      - 72.45
      - 72.71
      - 62.16
      - 68.19
      - 71.98
  - - shallow
    - poincare
    - hcone
    - - 58.21
      - 70.07
      - 70.08
      - 58.8
      - 62.64
      - 66.62
  - - shallow
    - poincare
    - ghcone
    - - 60.04
      - 70.97
      - 70.02
      - 60.01
      - 64.54
      - 68.11
  - - shallow
    - poincare
    - uhcone
    - - 61.93
      - 74.49
      - 75.84
      - 63.08
      - 69.02
      - 72.52
  - - gnn
    - euclidean
    - link
    - - 62.31
      - 69.29
      - 75.61
      - 62.66
      - 66.81
      - 71.31
  - - gnn
    - poincare
    - link
    - - 67.33
      - 75.61
      - 81.54
      - 66.29
      - 71.25
      - 78.12
  - - gnn
    - poincare
    - hcone
    - - 62.62
      - 72.75
      - 78.42
      - 64.91
      - 69.62
      - 78.12
  - - gnn
    - poincare
    - ghcone
    - - 63.63
      - 74.13
      - 79.65
      - 64.87
      - 69.82
      - 76.87
  - - gnn
    - poincare
    - uhcone
    - - 68.15
      - 79.17
      - 84.51
      - 67.53
      - 73.09
      - 80.31
choices:
  experiment: wordnet_uhcone
  logger: csv
  trainer: default
  optimizer: lazy_adam
  regularizer: none
  objective: uhcone
  encoder: shallow
  volume: soft
  intersection: hard
  parameterization: min_delta
  geometry: poincare
  data: wordnet
  tuned: wordnet_uhcone_shallow
  initializer: poincare
