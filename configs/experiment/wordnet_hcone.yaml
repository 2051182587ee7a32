# @package _global_
# Hyperbolic entailment cones (Ganea et al. 2018), on the splits and the F1 of wordnet_box.
#
# Departures, all chosen on validation data:
#   - Adam on vectors tangent at the origin, in place of Riemannian SGD;
#   - the warm-up is the Fermi-Dirac link loss, it takes most of the run, and nothing is rescaled after it;
#   - cones are wider (K is 3, not 0.1), and a parent within 0.85 of the origin has a half-space for its cone;
#   - four negatives an edge, with a wider margin and less weight.
defaults:
  - override /geometry: poincare
  - override /objective: hcone

dim: 10
data:
  negatives: 4
link:
  radius: 3.0
  temperature: 3.0
  negative_weight: 2.0
objective:
  weight: 1.0
  K: 3.0
  margin: 0.2
  negative_weight: 0.1
schedule:
  warmup_share: 0.85
  decay_share: 0.9
optimizer:
  lr: 0.1
trainer:
  max_epochs: 120

published:
  source: Ganea et al. 2018 (as others quote it), at dim 10 on the published split
  metric: test/f1
  when: {data.path: null, data.subtree: null, data.hide_directions: false}
  rows_by: [choices.objective]
  columns_by: [data.closure_percent]
  columns: [[0], [10], [25], [50]]
  rows:
    - [hcone, [32.2, 85.9, 91.0, 94.4]]
