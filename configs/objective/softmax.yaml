_target_: boxexp.objectives.Softmax
temperature: 1.0
floor: null  # an edge gains nothing from an energy below this
