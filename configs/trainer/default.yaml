_target_: pytorch_lightning.Trainer
max_epochs: 100
accelerator: cpu  # cpu, gpu or auto; on a GPU, a graph trains with autograd
devices: 1  # how many devices to use on each machine, or auto for all
num_nodes: null  # how many machines torchrun, srun or submitit runs this on
precision: null  # null is float32; auto is mixed precision where the hardware has it, and auto-gpu only on a GPU
enable_progress_bar: true
