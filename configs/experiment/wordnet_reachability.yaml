# @package _global_
# A baseline with no embedding, which searches the training edges for a path from child to parent.
# It shows what knowing the graph's structure is worth, and is labelled structure-aware.
solver:
  _target_: boxexp.tasks.graph.solvers.search_graph
