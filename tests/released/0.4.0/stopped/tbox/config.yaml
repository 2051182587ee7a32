# format: 4
# source: {"digest": "96b0b16aeba28782", "data": "3209baf29cde8d2f", "files": {}, "modules": {}}
seed: 0
dim: 2
engine: auto
threads: 1
rate_per_pair: false
start_from: null
monitor: auto
testing: end
schedule:
  _target_: boxexp.training.Schedule
  warmup_share: 0.0
  settle_share: 0.0
  ramp_share: 0.0
  decay_share: 0.5
  step_every: null
  step_factor: 1.0
  validate_every: 2
link:
  _target_: boxexp.objectives.Link
  radius: 2.0
  temperature: 1.0
  negative_weight: 1.0
task:
  _target_: boxexp.tasks.graph.GraphTask
data:
  _target_: boxexp.tasks.graph.GraphDataModule
  path: /tmp/fixtures/data/tree.csv
  val_path: null
  test_path: null
  split_seed: 0
  split_dir: null
  subtree: null
  closure_percent: 10
  hide_directions: false
  train_percent: 90
  direct_edges: false
  hold_out: edges
  glosses: false
  batch_size: 2500
  min_batches: 4
  negatives: 2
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
  synonyms: null
  language: null
  sheet: null
  cycles: error
  undirected: false
geometry:
  _target_: boxexp.geometries.TBoxes
  dim: 2
  parameterization:
    _target_: boxexp.box.MinDeltaBoxTensor
    _partial_: true
    beta: 10.0
  intersection_temperature: 0.02
  volume_temperature: 0.39
parameterization:
  _target_: boxexp.box.MinDeltaBoxTensor
  _partial_: true
  beta: 10.0
intersection:
  _target_: boxexp.box.HardIntersection
volume:
  _target_: boxexp.box.SoftVolume
  volume_temperature: 0.39
  learn_temperature: false
encoder:
  _target_: boxexp.encoders.ShallowEncoder
objective:
  _target_: boxexp.objectives.Containment
  intersection:
    _target_: boxexp.box.HardIntersection
  volume:
    _target_: boxexp.box.SoftVolume
    volume_temperature: 0.39
    learn_temperature: false
  negative_weight: 0.5
  negative_cap: 0.3
  stiffness: 0.0
  early_pull: 1.0
initializer:
  _target_: boxexp.box.UniformBoxInitializer
  minimum: 0.0
  maximum: 0.2
  delta_min: 0.1
  delta_max: 0.1
regularizer:
  _target_: boxexp.box.VolumeBoxRegularizer
  weight: 0.12
  reduction: mean
  relative: true
  threshold: 0.0
  volume_temperature: 0.39
  lazy: true
mining: {}
directions: {}
optimizer:
  _target_: boxexp.training.LazyAdam
  lr: 0.1
  betas:
  - 0.9
  - 0.99
  eps: 1.0e-08
metrics: {}
callbacks: {}
trainer:
  _target_: pytorch_lightning.Trainer
  max_epochs: 12
  accelerator: cpu
  devices: 1
  num_nodes: null
  precision: null
  enable_progress_bar: true
logger: {}
published:
  source: Chheda et al. 2021, Table 5, at dim 5 on the published split
  metric: test/f1
  when:
    data.path: null
    data.subtree: null
    data.hide_directions: false
    encoder._target_: boxexp.encoders.ShallowEncoder
    geometry.dim: 5
    geometry.parameterization._target_: boxexp.box.MinDeltaBoxTensor
    objective._target_: boxexp.objectives.Containment
    objective.intersection._target_: boxexp.box.HardIntersection
    objective.volume._target_: boxexp.box.SoftVolume
  rows_by:
  - choices.regularizer
  columns_by:
  - data.closure_percent
  columns:
  - - 0
  - - 10
  - - 25
  - - 50
  rows:
  - - none
    - - 44.2
      - 71.3
      - 81.1
      - 89.1
  - - volume
    - - 59.4
      - 90.3
      - 91.9
      - 94.2
choices:
  search: null
  recipe: default
  experiment: wordnet_box
  logger: csv
  trainer: default
  callbacks: none
  metrics: none
  optimizer: lazy_adam
  directions: none
  mining: none
  regularizer: volume
  objective: containment
  encoder: shallow
  volume: soft
  intersection: hard
  parameterization: min_delta
  geometry: tbox
  data: wordnet
  task: graph
  variant: wordnet_box_default
  tuned: wordnet_box_shallow
  initializer: tbox
