# With intersection=hard the temperature is 0, and this is the soft volume.
_target_: boxexp.box.BesselApproxVolume
volume_temperature: 1.0
learn_temperature: false  # if true, that temperature starts there and is trained
intersection_temperature: ${oc.select:intersection.intersection_temperature,0.0}
