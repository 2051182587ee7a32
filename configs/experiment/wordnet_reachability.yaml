# @package _global_
# The structure-aware ceiling: no embedding, but a search of the training edges for a path from child to parent.
solver:
  _target_: boxexp.tasks.graph.solvers.search_graph
