# @package _global_
# Goes on from the run of wordnet_lorentz that start_from names, with steps along geodesics and cousins as negatives.
# The settings were chosen on all nouns, at a seed that is not reported.
defaults:
  - wordnet_lorentz
  - override /mining: cousins
  - override /optimizer: lorentz

data:
  batch_size: 20000
  negatives: 5
objective:
  temperature: 0.6
optimizer:
  lr: 0.4
schedule:
  decay_share: 1.0
  validate_every: 40
trainer:
  max_epochs: 40
