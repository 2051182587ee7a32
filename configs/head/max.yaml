# The largest sigmoid among the label and its descendants. Each sigmoid trains on its own label.
_target_: boxexp.tasks.classification.MaxHead
