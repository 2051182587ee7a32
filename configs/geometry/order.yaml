_target_: boxexp.geometries.Order
dim: ${dim}
