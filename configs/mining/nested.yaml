# Hard negatives for boxes: the pairs that nest although the training edges give no path between them.
_target_: boxexp.tasks.graph.mining.Mining
start_share: 0.1  # the share of the run that passes before the first search
every: 2  # epochs from one search to the next
repeats: 2.0  # how often a mined pair is drawn in an epoch
margin: 0.0  # a box that sticks out by less than this counts as nested
