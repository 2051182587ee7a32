_target_: boxexp.box.TanhBoxTensor
_partial_: true
