# The product of a sigmoid for the label and one for each of its ancestors.
_target_: boxexp.tasks.classification.ProductHead
