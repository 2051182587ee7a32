_target_: boxexp.encoders.Conv4Encoder
scale: null  # make a vector's norm scale * rms ** power, where rms is its features' root mean square: about 2
power: 1.0  # under 1 it narrows the norms, and keeps their order
clip: null  # bound the norms
radius: null  # or fix them
