# Lightning's checkpoints of the best epochs, in the run's checkpoints folder. A run resumes without them.
model_checkpoint:
  _target_: pytorch_lightning.callbacks.ModelCheckpoint
  monitor: auto
  mode: auto
  save_top_k: 1
  save_on_train_epoch_end: false  # false saves after each validation instead
