# @package _global_
# As hmc, with labels that are nested boxes.
defaults:
  - hmc
  - override /head: box

optimizer:
  lr: 0.005
