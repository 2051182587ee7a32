_target_: boxexp.objectives.Containment
intersection: ${intersection}
volume: ${volume}
negative_weight: 1.0  # the weight of a negative in the loss, where an edge has 1
negative_cap: 0.0  # a value above 0 bounds the gradient of a negative; the paper has no bound
stiffness: 0.0  # with a value above 0, an edge pulls harder the further apart its boxes are
early_pull: 1.0  # multiplies an edge's gradient at its parent in the first epoch, and goes to 1 by the last
