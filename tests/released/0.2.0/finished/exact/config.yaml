# format: 2
# source: bd691e2e34044b0c
dim: 2
seed: 0
data:
  path: data/tree.csv
  format: null
  encoding: null
  header: null
  child: null
  parent: null
  path_column: null
  separator: null
  cycles: merge
  undirected: false
  levels: null
  code: null
  relation: null
  no_parent: null
  parent_separator: null
  label: null
  definition: null
  sheet: null
