# @package _global_
# Nickel and Kiela 2018: points in the Lorentz model reconstruct the whole closure of WordNet's mammals.
# These settings do not suit all nouns. Those that do are in configs/tables/reconstruction.yaml.
#
# Departures: Adam on the coordinates of space, in place of Riemannian SGD; and the softmax has a temperature.
defaults:
  - override /geometry: lorentz
  - override /objective: softmax

dim: 5
monitor: train/map
data:
  subtree: mammal
  closure_percent: 100
  negatives: 30
  replace: parent
  min_batches: 10
objective:
  temperature: 0.3
optimizer:
  lr: 0.5
schedule:
  validate_every: 50
trainer:
  max_epochs: 150
