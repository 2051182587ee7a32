# @package _global_
# Khrulkov et al. 2020: a class is the Einstein midpoint of its examples, in the Poincaré ball.
# encoder.clip=1 gives the feature clipping of Guo et al. 2022.
#
# It has the departures of cub_protonet. Also, features are scaled so that points stay inside the ball's margin, where
# norms differ. Unscaled, as published (encoder.scale=null), every image sits at the margin.
defaults:
  - cub_protonet
  - override /geometry: poincare

geometry:
  margin: 1.0e-3
prototype:
  temperature: 0.19
