_target_: boxexp.geometries.Disks
dim: ${dim}  # of the centre; the radius is one number more
