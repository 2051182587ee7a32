_target_: boxexp.objectives.Margin
margin: 1.0  # the energy that a negative should reach
negative_weight: 1.0
intersection: ${intersection}  # these two are for boxes
volume: ${volume}
