_target_: boxexp.encoders.GraphEncoder
hops: 3  # how many edges away a node's vector draws from
