_target_: boxexp.box.HardIntersection
