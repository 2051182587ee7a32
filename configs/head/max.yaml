# C-HMCNN (Giunchiglia and Lukasiewicz 2020): the largest sigmoid among the label and its descendants.
_target_: boxexp.tasks.classification.MaxHead
