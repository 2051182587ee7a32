_target_: boxexp.encoders.GraphEncoder
hops: 3
