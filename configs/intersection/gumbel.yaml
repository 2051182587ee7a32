_target_: boxexp.box.GumbelIntersection
intersection_temperature: 0.1  # volume=bessel reads it from here
learn_temperature: false  # if true, that temperature starts there and is trained
