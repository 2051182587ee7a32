_target_: torch.optim.Adam
lr: 0.01
betas: [0.9, 0.999]
eps: 1.0e-8
