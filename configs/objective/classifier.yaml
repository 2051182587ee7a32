# The control for sentences. It needs geometry=euclidean.
_target_: boxexp.objectives.Classifier
hidden: 256
