_target_: boxexp.objectives.UHCone
weight: 0.1  # the weight of the cone term in the loss
K: 0.1  # a larger K gives wider cones
margin: 0.5  # the energy that a negative should reach
negative_weight: 1.0
level_margin: 0.1  # pairs whose levels are this close are skipped
level: norm  # where a node's level comes from: norm as in the paper, or degree, which is our addition
