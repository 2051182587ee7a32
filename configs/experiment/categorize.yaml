# @package _global_
# Classifies texts into a taxonomy. The settings were chosen on the validation items of NAICS and the job titles.
defaults:
  - /head: softmax
  - override /task: classification
  - override /data: texts
  - override /encoder: frozen
  - override /optimizer: adamw

dim: 384  # that of the default encoder; a run takes its own encoder's width, and records it in its result
encoder:
  max_length: 128
head:
  scale: 3.0
optimizer:
  weight_decay: 0.1
schedule:
  decay_share: 1.0
  validate_every: 10
trainer:
  max_epochs: 10
  accelerator: auto
