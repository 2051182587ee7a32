_target_: boxexp.objectives.CrossEntropy
radius: 1.0  # the energy at which a pair has probability one half
temperature: 1.0
negative_weight: 1.0
intersection: ${intersection}  # these two are for boxes
volume: ${volume}
