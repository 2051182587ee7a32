# @package _global_
# Chheda et al. 2021, section 3.3: a sentence is a box, and entailment is containment.
#
# Departures: the premise's volume is the denominator, as in the authors' code and not their paper; one
# head serves both sentences, and for the LSTM it is linear (encoder.head_hidden=256 has their two layers);
# word vectors start at random unless encoder.vectors names some.
defaults:
  - override /task: entailment
  - override /data: mnli
  - override /encoder: lstm

dim: 128
parameterization:
  beta: 1.0
volume:
  volume_temperature: 0.3
optimizer:
  lr: 4.0e-3
schedule:
  decay_share: 0.7
  validate_every: 1
trainer:
  max_epochs: 2
  accelerator: auto
  precision: auto-gpu

published:
  source: Chheda et al. 2021, Table 6, trained on all 392,702 pairs of MNLI
  metric: test/accuracy
  when:
    objective._target_: boxexp.objectives.Containment
    data.max_pairs: null
    encoder.layers: null
    encoder.name: [FacebookAI/roberta-base, null]
  data: {available: 392702, test: 9815}  # MNLI is known by its sizes
  rows_by: [choices.encoder]
  columns_by: []
  columns: [[]]
  rows:
    - [lstm, [73]]
    - [roberta, [78]]
