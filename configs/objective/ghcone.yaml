_target_: boxexp.objectives.GHCone
weight: 0.1  # the weight of the cone term in the loss
K: 0.1  # a larger K gives wider cones
margin: 0.5  # the energy that a negative should reach
negative_weight: 1.0
hidden: 16  # the width of the network that chooses each pair's direction
