_target_: boxexp.encoders.Conv4Encoder
scale: null  # multiply features by scale / √dim, which leaves their norms near twice this
clip: null  # bound their norms
radius: null  # or fix them
