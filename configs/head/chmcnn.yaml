# C-HMCNN (Giunchiglia and Lukasiewicz 2020): as max, and its loss takes the largest sigmoid too.
_target_: boxexp.tasks.classification.ConstrainedHead
