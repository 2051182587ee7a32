_target_: boxexp.box.UniformBoxInitializer
minimum: 0.0
maximum: 1.0
delta_min: 0.1
delta_max: 0.1
