_target_: boxexp.geometries.Euclidean
dim: ${dim}
