# @package _global_
# An image is a Gumbel box, a class has the mean parameters of its examples, and a query goes to the class with
# the largest P(class | query). The network and the episodes are those of cub_protonet.
defaults:
  - cub_protonet
  - override /geometry: box
  - override /intersection: gumbel
  - override /volume: bessel

dim: 256
encoder:
  scale: 16.0
parameterization:
  beta: 1.0
intersection:
  intersection_temperature: 0.3
prototype:
  temperature: 2.0

published: null
