_target_: pytorch_lightning.Trainer
max_epochs: 100
accelerator: cpu  # gpu trains with autograd
devices: 1  # or auto
enable_progress_bar: true
