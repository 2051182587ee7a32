# format: 4
# source: {"digest": "96b0b16aeba28782", "data": "6734df4a713fd781", "files": {}, "modules": {}}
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
  decay_share: 0.3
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
  closure_percent: 0
  hide_directions: true
  train_percent: 90
  direct_edges: true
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
  _target_: boxexp.geometries.Boxes
  dim: 2
  parameterization:
    _target_: boxexp.box.MinDeltaBoxTensor
    _partial_: true
    beta: 2.0
parameterization:
  _target_: boxexp.box.MinDeltaBoxTensor
  _partial_: true
  beta: 2.0
intersection:
  _target_: boxexp.box.GumbelIntersection
  intersection_temperature: 0.22
  learn_temperature: false
volume:
  _target_: boxexp.box.BesselApproxVolume
  volume_temperature: 1.0
  learn_temperature: false
  intersection_temperature: 0.22
encoder:
  _target_: boxexp.encoders.ShallowEncoder
objective:
  _target_: boxexp.objectives.Containment
  intersection:
    _target_: boxexp.box.GumbelIntersection
    intersection_temperature: 0.22
    learn_temperature: false
  volume:
    _target_: boxexp.box.BesselApproxVolume
    volume_temperature: 1.0
    learn_temperature: false
    intersection_temperature: 0.22
  negative_weight: 1.0
  negative_cap: 0.2
  stiffness: 15.0
  early_pull: 0.1
initializer:
  _target_: boxexp.box.UniformBoxInitializer
  minimum: 0.0
  maximum: 0.25
  delta_min: 0.2
  delta_max: 0.2
regularizer:
  _target_: boxexp.box.VolumeBoxRegularizer
  weight: 0.008
  reduction: mean
  relative: true
  threshold: 0.0
  volume_temperature: 1.0
  lazy: true
mining: {}
directions:
  sources:
  - peeling
optimizer:
  _target_: boxexp.training.LazyAdam
  lr: 0.22
  betas:
  - 0.9
  - 0.98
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
published: null
choices:
  search: null
  recipe: default
  experiment: wordnet_uhbox
  logger: csv
  trainer: default
  callbacks: none
  metrics: none
  optimizer: lazy_adam
  directions: peeling
  mining: none
  regularizer: volume
  objective: containment
  encoder: shallow
  volume: bessel
  intersection: gumbel
  parameterization: min_delta
  geometry: box
  data: wordnet
  task: graph
  variant: wordnet_uhbox_default
  tuned: wordnet_uhbox_shallow
  initializer: box
