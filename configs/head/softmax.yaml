# One softmax over the narrowest labels, with weights summed over ancestors. On text it weighs the nearest examples too.
_target_: boxexp.tasks.classification.SoftmaxHead
scale: 1.0  # multiplies the logits
