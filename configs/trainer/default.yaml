_target_: pytorch_lightning.Trainer
max_epochs: 100
accelerator: cpu  # gpu trains with autograd
devices: 1  # on each machine; or auto
num_nodes: null  # how many machines torchrun, srun or submitit runs this on
precision: null  # float32; auto is mixed precision where the hardware has it, and auto-gpu is that on a GPU alone
enable_progress_bar: true
