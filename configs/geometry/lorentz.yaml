_target_: boxexp.geometries.Lorentz
dim: ${dim}
