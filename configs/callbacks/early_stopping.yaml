# Lightning's, except that it waits for the schedule's warm-up to end.
early_stopping:
  _target_: boxexp.training.EarlyStopping
  monitor: auto  # the run's monitored metric
  mode: auto  # the direction that the metric declares
  patience: 3  # validations in a row with no gain; one comes every schedule.validate_every epochs
  min_delta: 0.0
