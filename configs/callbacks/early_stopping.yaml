# Lightning's early stopping, except that it waits for the schedule's warm-up to end.
early_stopping:
  _target_: boxexp.training.EarlyStopping
  monitor: auto  # auto is the metric that chooses the run's best epoch
  mode: auto  # auto is the direction that the metric declares
  patience: 3  # stop after this many validations in a row with no gain
  min_delta: 0.0
