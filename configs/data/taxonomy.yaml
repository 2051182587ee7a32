# @package _global_
defaults:
  - override /task: placement

data:
  _target_: boxexp.tasks.placement.PlacementDataModule
  path: null  # your own hierarchy file; null uses a part of WordNet
  split_dir: null  # the folder of a fixed split, or of several, or published to download a benchmark
  subtree: null  # the part of WordNet, such as mammal (null is food); or which benchmark in data.split_dir to use
  split_seed: 0  # the seed that draws the split; ${seed} draws another split for each seed
  max_terms: 12000  # the most nodes that training takes out and places again; every node is still a candidate
  batch_size: 32

  # How to read data.path, if boxexp cannot tell from the file. `boxexp inspect --help` describes these as flags.
  format: null
  encoding: null
  header: null
  child: null
  parent: null
  path_column: null
  separator: null
  levels: null
  code: null
  relation: null
  no_parent: null
  parent_separator: null
  label: null
  definition: null
  synonyms: null
  language: null
  sheet: null
  cycles: error
