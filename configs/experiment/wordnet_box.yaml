# @package _global_
# Chheda et al. 2021, section 3.2: min-delta boxes, hard intersection, soft volume and a volume regulariser.
#
# Departures from the recipe of Patel et al. 2020, which the paper follows. All are for speed:
#   - the gradient of a negative is capped (objective.negative_cap=0 undoes it);
#   - the regulariser and Adam are lazy (regularizer.lazy=false optimizer=adam);
#   - the learning rate is higher, and falls to zero (schedule.decay_share=0).
# As in their code, and not as the paper says, training draws two negatives an edge rather than ten.
defaults:
  - override /regularizer: volume

dim: 5
volume:
  volume_temperature: 0.39
objective:
  negative_cap: 0.1
optimizer:
  lr: 0.12
trainer:
  max_epochs: 80

published:
  source: Chheda et al. 2021, Table 5, published split
  metric: test/f1
  when: {data.path: null, data.subtree: null, data.hide_directions: false, choices.geometry: box}
  by: [data.closure_percent, choices.regularizer]
  rows:
    - [0, volume, 0.594, dim 5]
    - [10, volume, 0.903, dim 5]
    - [25, volume, 0.919, dim 5]
    - [50, volume, 0.942, dim 5]
    - [0, none, 0.442, dim 5]
    - [10, none, 0.713, dim 5]
    - [25, none, 0.811, dim 5]
    - [50, none, 0.891, dim 5]
