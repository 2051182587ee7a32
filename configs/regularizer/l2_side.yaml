_target_: boxexp.box.L2SideBoxRegularizer
weight: 0.2
reduction: mean
log_scale: false
lazy: true
