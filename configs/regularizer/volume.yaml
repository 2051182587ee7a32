# Patel et al. 2020 have reduction: sum and relative: false. These two only rescale the weight,
# so that one weight suits graphs of any size.
_target_: boxexp.box.VolumeBoxRegularizer
weight: 0.12
reduction: mean
relative: true
threshold: 0.0  # a volume below this is not penalised
volume_temperature: ${oc.select:volume.volume_temperature,0.4}
lazy: true  # if true, a box is penalised only when a batch touches it, for all the steps since the last time
