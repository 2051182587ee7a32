_target_: boxexp.geometries.Boxes
dim: ${dim}
parameterization: ${parameterization}
