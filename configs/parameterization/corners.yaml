_target_: boxexp.box.BoxTensor
_partial_: true
