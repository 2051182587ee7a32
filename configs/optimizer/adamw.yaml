_target_: torch.optim.AdamW
lr: 0.01
betas: [0.9, 0.99]
eps: 1.0e-8
weight_decay: 0.03
fused: true
