# @package _global_
# The best of 1 trials, with a val/auc of 84.92.
defaults:
- wordnet_uhcone
- /tuned/wordnet_uhcone_gnn
- override /encoder: gnn
optimizer:
  lr: 0.10935778176974915
link:
  radius: 5.190263017695163
  temperature: 4.1143332616555295
  negative_weight: 1.552560565294706
objective:
  K: 2.652496376759476
  margin: 0.2488896391739221
  negative_weight: 0.10275113826766157
schedule:
  warmup_share: 0.8745446603284736
  validate_every: 1
trainer:
  enable_progress_bar: false
  max_epochs: 6
swapped:
- encoder
data:
  path: /tmp/fx/data/tree.csv
  min_batches: 4
dim: 2
