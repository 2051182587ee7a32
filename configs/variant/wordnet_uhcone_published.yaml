# @package _global_
data:
  direct_edges: true
