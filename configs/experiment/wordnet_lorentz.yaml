# @package _global_
defaults:
  - override /geometry: lorentz
  - override /objective: softmax

dim: 5
data:
  closure_percent: 100
  subtree: mammal
  replace: parent
