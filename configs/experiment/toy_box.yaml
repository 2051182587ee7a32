# @package _global_
# Chheda et al. 2021, section 3.1 and listing 11: two disjoint boxes learn that Y lies in X. Draws Figure 3.
#
# Departure: the two corners count in either order. In the listing, Y's first side ends up negative.
defaults:
  - override /data: toy
  - override /parameterization: corners
  - override /intersection: gumbel
  - override /volume: bessel
  - override /initializer: toy
  - override /optimizer: sgd

dim: 15
intersection:
  intersection_temperature: 1.0e-4
volume:
  volume_temperature: 0.1
schedule:
  decay_share: 0.0
  validate_every: 1
trainer:
  max_epochs: 50
figure:
  _target_: boxexp.tasks.graph.figure.figure_3
