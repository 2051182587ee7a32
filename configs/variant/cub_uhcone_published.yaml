# @package _global_
defaults:
  - cub_hyperbolic_published

schedule:
  warmup_share: 0.5
