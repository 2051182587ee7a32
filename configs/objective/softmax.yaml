_target_: boxexp.objectives.Softmax
temperature: 1.0
floor: null  # an edge gains nothing from an energy below this
anchor: null  # the energy of one more rival for each edge, which fixes the level of the scores
intersection: ${intersection}  # these two are for boxes
volume: ${volume}
