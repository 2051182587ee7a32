_target_: boxexp.objectives.HCone
weight: 0.1
K: 0.1  # sets the apertures
margin: 0.5  # the energy that a negative should reach
negative_weight: 1.0
