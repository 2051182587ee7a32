# @package _global_
# A node's box comes from its name and definition, so the test is on leaves that training never saw.
defaults:
  - override /encoder: frozen
  - override /optimizer: adam

dim: 32
data:
  subtree: animal
  glosses: true
  hold_out: nodes
  closure_percent: 100
  batch_size: 512
  min_batches: 10
  negatives: 6
parameterization:
  beta: 1.0
objective:
  negative_cap: 0.1
optimizer:
  lr: 3.0e-3
schedule:
  decay_share: 0.7
  validate_every: 4
trainer:
  max_epochs: 12
  accelerator: auto
