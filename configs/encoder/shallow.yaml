_target_: boxexp.encoders.ShallowEncoder
