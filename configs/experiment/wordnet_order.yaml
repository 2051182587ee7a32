# @package _global_
defaults:
  - override /geometry: order
  - override /objective: margin

dim: 10
