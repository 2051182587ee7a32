# @package _global_
defaults:
  - override /geometry: poincare
  - override /objective: uhcone

dim: 5
data:
  subtree: mammal
  hide_directions: true
  negatives: 5
  filter_negatives: true
schedule:
  warmup_share: 0.5
  settle_share: 0.1
optimizer:
  lr: 0.02
trainer:
  max_epochs: 200
