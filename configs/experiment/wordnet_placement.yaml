# @package _global_
# Ranks the parents of a new term from its name and definition. The settings were chosen on the validation terms of
# SemEval-Food, MeSH and WordNet's verbs.
defaults:
  - override /task: placement
  - override /data: taxonomy
  - override /encoder: frozen
  - override /optimizer: adam

dim: 32
parameterization:
  beta: 1.0
volume:
  volume_temperature: 1.0
optimizer:
  lr: 8.0e-3
schedule:
  ramp_share: 0.05
  decay_share: 0.95
  validate_every: 1
trainer:
  max_epochs: 4
  accelerator: auto
