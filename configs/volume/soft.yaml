_target_: boxexp.box.SoftVolume
volume_temperature: 1.0
