# @package _global_
# Snell et al. 2017: a class is the mean of its examples, in Euclidean space.
# encoder.radius=1 gives the fixed-radius variant of Moreira et al. 2024.
#
# Departures, which make a run take minutes on a CPU. recipe=published undoes them:
#   - 512 channels, and far fewer episodes, on smaller crops with less colour jitter;
#   - training episodes are 10-way 2-shot, whatever data.shots is, and support and queries take turns;
#   - norms are scaled and narrowed, logits have a temperature, and the learning rate falls linearly.
defaults:
  - override /task: fewshot
  - override /data: cub
  - override /geometry: euclidean
  - override /encoder: conv4
  - override /objective: prototype
  - override /optimizer: adam

dim: 512
encoder:
  scale: 0.9
  power: 0.2
prototype:
  temperature: 0.06
optimizer:
  lr: 1.0e-3
schedule:
  ramp_share: 0.02
  decay_share: 0.8
  validate_every: 4
trainer:
  max_epochs: 20
  accelerator: auto
  precision: auto

published:
  source: Yang et al. 2024, Table 2, on all of CUB; its ProtoNet row is quoted from Khrulkov et al. 2020
  metric: test/accuracy
  when:
    data.ways: 5
    geometry.dim: [1600, 1024]
    encoder._target_: boxexp.encoders.Conv4Encoder
    encoder.scale: null
    encoder.radius: null
    encoder.clip: null
  data: {split: as published, caveat: null}
  rows_by: [choices.geometry, choices.objective]
  columns_by: [data.shots]
  columns: [[1], [5]]
  rows:
    - [euclidean, prototype, [51.31, 70.77]]
    - [poincare, prototype, [65.01, 81.94]]
    - [poincare, uhcone, [65.60, 82.61]]
