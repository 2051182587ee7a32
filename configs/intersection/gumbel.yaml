_target_: boxexp.box.GumbelIntersection
intersection_temperature: 0.1  # volume=bessel reads it from here
