_target_: boxexp.box.SortedBoxTensor
_partial_: true
