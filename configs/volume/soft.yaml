_target_: boxexp.box.SoftVolume
volume_temperature: 1.0
learn_temperature: false  # if true, that temperature starts there and is trained
