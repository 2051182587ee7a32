# Hard negatives for Lorentz points: nodes that share an ancestor with the child.
_target_: boxexp.tasks.graph.refinement.Cousins
start_share: 0.0  # the share of the run that passes before the first draw
every: 1  # epochs from one draw to the next
