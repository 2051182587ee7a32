_target_: boxexp.geometries.Disks
dim: ${dim}  # the dimensions of the centre; the radius is one more parameter
