# Labels are nested Gumbel boxes, and an item is a box.
_target_: boxexp.tasks.classification.BoxHead
dim: 256  # of the boxes
lr_factor: 6.0  # the learning rate of the labels' boxes, as a multiple of optimizer.lr
focus: 10.0  # how much nearer one wall of each label's box starts than its others
