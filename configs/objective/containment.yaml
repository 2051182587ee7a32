_target_: boxexp.objectives.Containment
intersection: ${intersection}
volume: ${volume}
negative_weight: 1.0
negative_cap: 0.0  # above 0, bounds the gradient of a negative; the paper has none
stiffness: 0.0  # above 0, an edge pulls harder the further apart its boxes are
early_pull: 1.0  # multiplies an edge's gradient at its parent in the first epoch, and goes to 1 by the last
