_target_: boxexp.box.UniformBoxInitializer
minimum: 0.0  # boxes start between these two coordinates
maximum: 1.0
delta_min: 0.1  # their sides start between these two lengths
delta_max: 0.1
