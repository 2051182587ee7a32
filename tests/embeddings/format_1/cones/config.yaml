seed: 0
dim: 2
engine: auto
threads: 1
start_from: null
schedule:
  _target_: boxexp.tasks.schedule.Schedule
  warmup_share: 0.85
  settle_share: 0.0
  ramp_share: 0.0
  decay_share: 0.9
  validate_every: 10
link:
  _target_: boxexp.objectives.Link
  radius: 3.0
  temperature: 3.0
  negative_weight: 2.0
data:
  _target_: boxexp.data.sources.load_split
  path: garden.csv
  split_dir: null
  subtree: null
  closure_percent: 10
  hide_directions: false
  train_percent: 90
  batch_size: 5000
  min_batches: 25
  negatives: 4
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
  margin: 0.0001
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
  _target_: boxexp.objectives.HCone
  weight: 1.0
  K: 3.0
  margin: 0.2
  negative_weight: 0.1
initializer:
  _target_: boxexp.tasks.starts.UniformPoints
  scale: 0.1
regularizer: {}
optimizer:
  _target_: boxexp.tasks.optimizers.LazyAdam
  lr: 0.1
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
  source: Ganea et al. 2018 (as others quote it), at dim 10 on the published split
  metric: test/f1
  when:
    data.path: null
    data.subtree: null
    data.hide_directions: false
  rows_by:
  - choices.objective
  columns_by:
  - data.closure_percent
  columns:
  - - 0
  - - 10
  - - 25
  - - 50
  rows:
  - - hcone
    - - 32.2
      - 85.9
      - 91.0
      - 94.4
choices:
  experiment: wordnet_hcone
  logger: csv
  trainer: default
  optimizer: lazy_adam
  regularizer: none
  objective: hcone
  encoder: shallow
  volume: soft
  intersection: hard
  parameterization: min_delta
  geometry: poincare
  data: wordnet
  tuned: wordnet_hcone_shallow
  initializer: poincare
