# @package _global_
# What wordnet_uhcone changes for encoder=gnn. Under the shallow encoder's settings, some seeds
# push nearly every node to the ball's margin, where norms carry no level.
geometry:
  margin: 3.0e-4
link:
  radius: 8.0
  temperature: 22.0
objective:
  weight: 0.2
