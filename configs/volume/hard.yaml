_target_: boxexp.box.HardVolume
