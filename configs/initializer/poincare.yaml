_target_: boxexp.geometries.points.UniformPoints
scale: 0.1
