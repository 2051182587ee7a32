_target_: boxexp.geometries.Poincare
dim: ${dim}
curvature: 1.0  # the ball's curvature is minus this
margin: 1.0e-4  # points stay this share of the radius away from the boundary
learn_curvature: false  # if true, the curvature starts there and is trained
