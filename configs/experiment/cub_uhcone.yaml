# @package _global_
# Yang et al. 2024, Table 2 and Appendix E: cub_hyperbolic, plus UHCone on pairs drawn from each episode.
defaults:
  - cub_hyperbolic
  - override /objective: uhcone

objective:
  weight: 0.1
schedule:
  warmup_share: 0.3
