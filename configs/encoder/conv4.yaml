_target_: boxexp.encoders.Conv4Encoder
# If set, a vector's norm becomes scale * rms ** power, where rms, the features' root mean square, is about 2.
scale: null
power: 1.0  # a value under 1 brings the norms closer together, and keeps their order
clip: null  # if set, the largest norm that a vector may have
radius: null  # if set, every vector gets this norm
