# format: 2
# source: bd691e2e34044b0c
seed: 1
dim: 2
engine: auto
threads: 1
start_from: null
monitor: auto
testing: end
schedule:
  _target_: boxexp.training.Schedule
  warmup_share: 0.87
  settle_share: 0.0
  ramp_share: 0.0
  decay_share: 0.9
  step_every: null
  step_factor: 1.0
  validate_every: 1
link:
  _target_: boxexp.objectives.Link
  radius: 5.2
  temperature: 4.1
  negative_weight: 1.6
task:
  _target_: boxexp.tasks.graph.GraphTask
data:
  _target_: boxexp.tasks.graph.GraphDataModule
  path: /tmp/fixtures/data/tree.csv
  val_path: null
  test_path: null
  split_seed: null
  split_dir: null
  subtree: null
  closure_percent: 10
  hide_directions: false
  train_percent: 90
  direct_edges: false
  batch_size: 5000
  min_batches: 4
  negatives: 4
  filter_negatives: true
  replace: both
  format: null
  encoding: null
  header: null
  child: null
  parent: null
  path_column: null
  separator: null
  levels: null
  code: null
  relation: null
  no_parent: null
  parent_separator: null
  label: null
  definition: null
  sheet: null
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
  K: 2.7
  margin: 0.25
  negative_weight: 0.1
initializer:
  _target_: boxexp.geometries.points.UniformPoints
  scale: 0.1
regularizer: {}
mining: {}
optimizer:
  _target_: boxexp.training.LazyAdam
  lr: 0.11
  betas:
  - 0.9
  - 0.99
  eps: 1.0e-08
metrics: {}
callbacks: {}
trainer:
  _target_: pytorch_lightning.Trainer
  max_epochs: 6
  accelerator: cpu
  devices: 1
  num_nodes: null
  precision: null
  enable_progress_bar: false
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
  search: null
  recipe: default
  experiment: wordnet_hcone
  logger: csv
  trainer: default
  callbacks: none
  metrics: none
  optimizer: lazy_adam
  mining: none
  regularizer: none
  objective: hcone
  encoder: shallow
  volume: soft
  intersection: hard
  parameterization: min_delta
  geometry: poincare
  data: wordnet
  task: graph
  variant: wordnet_hcone_default
  tuned: wordnet_hcone_shallow
  initializer: poincare
