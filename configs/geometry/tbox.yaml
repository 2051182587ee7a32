# Gumbel boxes with two temperatures for each node, which makes 2 * dim + 2 parameters.
_target_: boxexp.geometries.TBoxes
dim: ${dim}
parameterization: ${parameterization}
intersection_temperature: ${oc.select:intersection.intersection_temperature,0.02}  # where each node's two start
volume_temperature: ${oc.select:volume.volume_temperature,1.0}
