# An ordinary classifier of two vectors, to compare with boxes on sentences. It needs geometry=euclidean.
_target_: boxexp.objectives.Classifier
hidden: 256
