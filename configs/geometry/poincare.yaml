_target_: boxexp.geometries.Poincare
dim: ${dim}
curvature: 1.0  # the c of -c
margin: 1.0e-4  # points stay within 1 - margin of the radius
