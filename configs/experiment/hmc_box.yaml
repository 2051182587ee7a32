# @package _global_
# As hmc, with labels that are nested boxes.
defaults:
  - hmc
  - override /head: box
