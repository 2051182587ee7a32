_target_: boxexp.box.MinDeltaBoxTensor
_partial_: true
beta: 10.0
