# @package _global_
# The schedule of Khrulkov et al. 2020, which Yang et al. 2024 follow. On a CPU it takes many hours.
dim: 1600
data:
  train_ways: 5
  train_shots: ${data.shots}
  train_queries: 15
  stored_size: 256
episodes:
  per_epoch: 100
  size: 84
  train_size: 84
  least_area: 0.08
  jitter: 0.4
  take_turns: false
encoder:
  scale: null
  power: 1.0
prototype:
  temperature: 1.0
  squared: true
optimizer:
  lr: 1.0e-3
schedule:
  ramp_share: 0.0
  decay_share: 0.0
  step_every: "${nearest:${data.shots},{1: 50, 5: 40}}"
  step_factor: 0.8
  validate_every: 1
trainer:
  max_epochs: 200
