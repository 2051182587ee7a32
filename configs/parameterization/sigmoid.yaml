_target_: boxexp.box.SigmoidBoxTensor
_partial_: true
