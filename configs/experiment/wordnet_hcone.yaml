# @package _global_
defaults:
  - override /geometry: poincare
  - override /objective: hcone

dim: 10
data:
  negatives: 10
  filter_negatives: true
objective:
  weight: 1.0
  margin: 0.1
schedule:
  warmup_share: 0.25
optimizer:
  lr: 0.01
trainer:
  max_epochs: 200
