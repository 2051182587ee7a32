# @package _global_
# Hierarchical multi-label classification of features, by the method of Giunchiglia and Lukasiewicz 2020.
# The settings were chosen on the validation items of eisen_FUN, eisen_GO, seq_FUN, Enron and Diatoms.
defaults:
  - /head: max
  - override /task: classification
  - override /data: features
  - override /encoder: mlp
  - override /optimizer: adamw
  - override /callbacks: early_stopping

dim: 384
callbacks:
  early_stopping:
    patience: 4
schedule:
  ramp_share: 0.02
  decay_share: 0.3
  validate_every: 5
trainer:
  max_epochs: 100

published:
  source: C-HMCNN, from the README of Giunchiglia and Lukasiewicz 2020
  metric: test/auprc
  when: {}
  rows_by: [choices.task]
  columns_by: [data.benchmark]
  columns: [[cellcycle_FUN], [derisi_FUN], [eisen_FUN], [seq_FUN], [cellcycle_GO], [derisi_GO], [eisen_GO], [seq_GO],
            [Diatoms], [Enron], [ImCLEF07A], [ImCLEF07D]]
  rows:
    - [classification, [25.5, 19.5, 30.6, 29.2, 41.3, 37.0, 45.5, 44.6, 75.8, 75.6, 95.6, 92.7]]
