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
  ramp_share: 0.0
  decay_share: 0.7
  step_every: null
  step_factor: 1.0
  validate_every: 1
link:
  _target_: boxexp.objectives.Link
  radius: 2.0
  temperature: 1.0
  negative_weight: 1.0
task:
  _target_: boxexp.tasks.entailment.EntailmentTask
entailment:
  _target_: boxexp.tasks.entailment.Roles
  denominator: premise
  heads: shared
data:
  _target_: boxexp.tasks.entailment.EntailmentDataModule
  path: /tmp/fixtures/data/pairs.tsv
  max_pairs: null
  validation_pairs: 5000
  batch_size: 16
  entails: null
  encoding: null
  split_seed: null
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
  volume_temperature: 0.3
encoder:
  _target_: boxexp.encoders.LSTMEncoder
  embedding_dim: 4
  hidden: 4
  head_hidden: 0
  dropout: 0.1
  min_count: 2
  max_length: 128
  vectors: null
objective:
  _target_: boxexp.objectives.Containment
  intersection:
    _target_: boxexp.box.HardIntersection
  volume:
    _target_: boxexp.box.SoftVolume
    volume_temperature: 0.3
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
  _target_: boxexp.training.LazyAdam
  lr: 0.004
  betas:
  - 0.9
  - 0.99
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
published:
  source: Chheda et al. 2021, Table 6, trained on all 392,702 pairs of MNLI
  metric: test/accuracy
  when:
    choices.objective: containment
  data:
    test: 9815
  rows_by:
  - choices.encoder
  columns_by: []
  columns:
  - []
  rows:
  - - lstm
    - - 73
  - - roberta
    - - 78
choices:
  search: null
  recipe: default
  experiment: mnli_lstm
  logger: csv
  trainer: default
  callbacks: none
  metrics: none
  optimizer: lazy_adam
  mining: none
  regularizer: none
  objective: containment
  encoder: lstm
  volume: soft
  intersection: hard
  parameterization: min_delta
  geometry: box
  data: mnli
  task: entailment
  variant: mnli_lstm_default
  tuned: mnli_lstm_lstm
  initializer: box
