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
  warmup_share: 0.0
  settle_share: 0.0
  ramp_share: 0.05
  decay_share: 0.95
  step_every: null
  step_factor: 1.0
  validate_every: 1
link:
  _target_: boxexp.objectives.Link
  radius: 2.0
  temperature: 1.0
  negative_weight: 1.0
task:
  _target_: boxexp.tasks.placement.PlacementTask
placement:
  scorer: both
  negatives: 256
data:
  _target_: boxexp.tasks.placement.PlacementDataModule
  path: /tmp/fixtures/data/terms.csv
  split_dir: null
  subtree: null
  split_seed: null
  max_terms: 60
  batch_size: 32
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
geometry:
  _target_: boxexp.geometries.Boxes
  dim: 2
  parameterization:
    _target_: boxexp.box.MinDeltaBoxTensor
    _partial_: true
    beta: 1.0
parameterization:
  _target_: boxexp.box.MinDeltaBoxTensor
  _partial_: true
  beta: 1.0
intersection:
  _target_: boxexp.box.HardIntersection
volume:
  _target_: boxexp.box.SoftVolume
  volume_temperature: 1.0
encoder:
  _target_: boxexp.encoders.FrozenEncoder
  name: /tmp/fixtures/data/transformer
  layers: null
  max_length: 16
objective:
  _target_: boxexp.objectives.Containment
  intersection:
    _target_: boxexp.box.HardIntersection
  volume:
    _target_: boxexp.box.SoftVolume
    volume_temperature: 1.0
  negative_weight: 1.0
  negative_cap: 0.0
  stiffness: 0.0
  early_pull: 1.0
initializer:
  _target_: boxexp.box.UniformBoxInitializer
  minimum: 0.0
  maximum: 1.0
  delta_min: 0.1
  delta_max: 0.1
regularizer: {}
mining: {}
optimizer:
  _target_: torch.optim.Adam
  lr: 0.008
  betas:
  - 0.9
  - 0.999
  eps: 1.0e-08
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
choices:
  search: null
  recipe: default
  experiment: wordnet_placement
  logger: csv
  trainer: default
  callbacks: none
  metrics: none
  optimizer: adam
  mining: none
  regularizer: none
  objective: containment
  encoder: frozen
  volume: soft
  intersection: hard
  parameterization: min_delta
  geometry: box
  data: taxonomy
  task: placement
  variant: wordnet_placement_default
  tuned: wordnet_placement_frozen
  initializer: box
