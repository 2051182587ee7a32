# format: 3
# source: 09076f30389c8f05
dim: 2
seed: 0
data:
  path: /tmp/fixtures3/data/names.csv
  format: null
  encoding: null
  header: null
  child: null
  parent: null
  path_column: null
  separator: null
  cycles: error
  undirected: false
  levels: null
  code: null
  relation: null
  no_parent: null
  parent_separator: null
  label: null
  definition: null
  sheet: null
  synonyms: null
  language: null
