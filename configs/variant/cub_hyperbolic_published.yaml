# @package _global_
# The authors' code scales the gradient at the ball by default, as here. Their scripts for CUB turn that off.
defaults:
  - cub_protonet_published

geometry:
  curvature: "${nearest:${data.shots},{1: 0.05, 5: 0.01}}"
episodes:
  riemannian: true
prototype:
  squared: false
