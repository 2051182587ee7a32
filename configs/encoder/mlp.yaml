# For rows of features. Each layer has `dim` units.
_target_: boxexp.encoders.MLPEncoder
layers: 2
dropout: 0.7
input_dropout: 0.15
noise: 0.6  # the standard deviation of the noise that training adds to the standardised features
fade: true  # if true, the noise and both dropouts fall to a quarter over the last three quarters of the run
