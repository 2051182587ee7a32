_target_: boxexp.objectives.Containment
intersection: ${intersection}
volume: ${volume}
negative_weight: 1.0
negative_cap: 0.0  # above 0, bounds the gradient of a negative; the paper has none
