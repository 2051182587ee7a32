# @package _global_
# Yang et al. 2024: link prediction on WordNet with the directions hidden. By default training sees most of the
# closure, which is an easier task than the paper's. For its Table 1, add recipe=published.
# That table's other rows are objective=link, hcone or ghcone, and geometry=euclidean objective=link,
# each also with encoder=gnn. All nouns are data.subtree=null.
#
# Departures and readings:
#   - the decoder is wider than the usual link.radius=2 link.temperature=1, and negatives weigh more;
#   - the paper's Eq. 2, 5, 8, 11 and 12 are read as docs/results.md lists;
#   - the cone term starts half way, and its epoch is chosen from the last 40% of the run.
defaults:
  - override /geometry: poincare
  - override /objective: uhcone

dim: 5
data:
  subtree: mammal
  hide_directions: true
  batch_size: 30000  # with many more steps an epoch, hubs drift outwards unless optimizer.lr is lowered
  min_batches: 10
  negatives: 5
geometry:
  margin: 1.0e-3
link:
  radius: 15.0
  temperature: 16.0
  negative_weight: 4.0
schedule:
  warmup_share: 0.5
  settle_share: 0.1
optimizer:
  lr: 0.12
trainer:
  max_epochs: 100

published:
  source: Yang et al. 2024, Table 1, on the authors' own split
  metric: test/auc
  when:
    data.path: null
    data.direct_edges: true
    start_from: null
    objective.level: [norm, null]
  protocols: [learned, structure-aware]  # the paper has a graph encoder too
  rows_by: [choices.encoder, choices.geometry, choices.objective]
  columns_by: [data.subtree, geometry.dim]
  columns: [[mammal, 2], [mammal, 5], [mammal, 10], [null, 2], [null, 5], [null, 10]]
  rows:
    - [shallow, euclidean, link, [56.45, 63.76, 65.81, 54.08, 54.82, 59.17]]
    - [shallow, poincare, link, [60.67, 72.45, 72.71, 62.16, 68.19, 71.98]]
    - [shallow, poincare, hcone, [58.21, 70.07, 70.08, 58.80, 62.64, 66.62]]
    - [shallow, poincare, ghcone, [60.04, 70.97, 70.02, 60.01, 64.54, 68.11]]
    - [shallow, poincare, uhcone, [61.93, 74.49, 75.84, 63.08, 69.02, 72.52]]
    - [gnn, euclidean, link, [62.31, 69.29, 75.61, 62.66, 66.81, 71.31]]
    - [gnn, poincare, link, [67.33, 75.61, 81.54, 66.29, 71.25, 78.12]]
    - [gnn, poincare, hcone, [62.62, 72.75, 78.42, 64.91, 69.62, 78.12]]
    - [gnn, poincare, ghcone, [63.63, 74.13, 79.65, 64.87, 69.82, 76.87]]
    - [gnn, poincare, uhcone, [68.15, 79.17, 84.51, 67.53, 73.09, 80.31]]
