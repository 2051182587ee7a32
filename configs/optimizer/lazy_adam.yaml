# Adam on the rows that a batch touches.
_target_: boxexp.training.LazyAdam
lr: 0.01
betas: [0.9, 0.99]
eps: 1.0e-8
