dim: 2
seed: 0
data:
  path: garden.csv
  format: null
  encoding: null
  header: null
  child: null
  parent: null
  path_column: null
  separator: null
  cycles: merge
  undirected: false
