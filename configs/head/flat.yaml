# A sigmoid for each label. It ignores the hierarchy, so a child may be likelier than its parent.
_target_: boxexp.tasks.classification.FlatHead
