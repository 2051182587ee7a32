# @package _global_
defaults:
  - override /geometry: disk
  - override /objective: margin

dim: 9
