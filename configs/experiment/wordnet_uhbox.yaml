# @package _global_
# Boxes from a graph without directions. Levels say which end of each edge is the parent, as in Yang et al. 2024, and
# boxes then learn those edges, as in Chheda et al. 2021. A pair scores the larger of its two directions.
defaults:
  - wordnet_box_best
  - override /directions: auto

data:
  hide_directions: true
  direct_edges: true
  closure_percent: 0
trainer:
  max_epochs: 200
published: null
