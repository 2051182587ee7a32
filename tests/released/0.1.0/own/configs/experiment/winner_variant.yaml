# @package _global_
# The best of 1 trials, with a val/f1 of 61.54.
defaults:
- wordnet_box
- /variant/wordnet_box_published
- override /intersection: gumbel
optimizer:
  lr: 0.09604594226125877
intersection:
  intersection_temperature: 0.11218750564130334
regularizer:
  weight: 0.07313038559684132
objective:
  negative_weight: 0.2805260328149324
  stiffness: 3.1496094610984264
  early_pull: 0.346176529300565
trainer:
  enable_progress_bar: false
  max_epochs: 6
swapped:
- intersection
data:
  path: /tmp/fx/data/tree.csv
  min_batches: 4
schedule:
  validate_every: 1
dim: 2
