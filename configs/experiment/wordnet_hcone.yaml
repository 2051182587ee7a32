# @package _global_
# Hyperbolic entailment cones (Ganea et al. 2018), on the splits and the F1 of wordnet_box.
#
# Departures, all chosen on validation data, for the nearest data.closure_percent:
#   - Adam on vectors tangent at the origin, in place of Riemannian SGD;
#   - the warm-up is the Fermi-Dirac link loss, it takes most of the run, and nothing is rescaled after it;
#   - cones are wider (K is about 3 to 6, not 0.1), and a parent within about 0.85 of the origin has a half-space for its cone;
#   - four negatives an edge, with a wider margin and less weight.
defaults:
  - override /geometry: poincare
  - override /objective: hcone

dim: 10
data:
  negatives: 4
link:
  radius: "${nearest:${data.closure_percent},{0: 3.0, 10: 5.2, 25: 7.7}}"
  temperature: "${nearest:${data.closure_percent},{0: 3.0, 10: 4.1, 25: 3.1}}"
  negative_weight: "${nearest:${data.closure_percent},{0: 2.0, 10: 1.6, 25: 0.75}}"
objective:
  weight: 1.0
  K: "${nearest:${data.closure_percent},{0: 3.0, 10: 2.7, 25: 5.9}}"
  margin: "${nearest:${data.closure_percent},{0: 0.2, 10: 0.25, 25: 0.25}}"
  negative_weight: "${nearest:${data.closure_percent},{0: 0.1, 10: 0.1, 25: 0.17}}"
schedule:
  warmup_share: "${nearest:${data.closure_percent},{0: 0.85, 10: 0.87, 25: 0.86}}"
  decay_share: 0.9
  validate_every: 20
optimizer:
  lr: "${nearest:${data.closure_percent},{0: 0.1, 10: 0.11, 25: 0.098}}"
trainer:
  max_epochs: 120

published:
  source: Ganea et al. 2018 (as others quote it), at dim 10 on the published split
  metric: test/f1
  when:
    data.path: null
    data.subtree: null
    data.hide_directions: false
    encoder._target_: boxexp.encoders.ShallowEncoder
    geometry.dim: 10
  rows_by: [choices.objective]
  columns_by: [data.closure_percent]
  columns: [[0], [10], [25], [50]]
  rows:
    - [hcone, [32.2, 85.9, 91.0, 94.4]]
