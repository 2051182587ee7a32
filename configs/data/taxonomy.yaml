# @package _global_
defaults:
  - override /task: placement

data:
  _target_: boxexp.tasks.placement.PlacementDataModule
  path: null  # your own hierarchy file, in place of WordNet
  split_dir: null  # a benchmark's folder; or, with data.subtree, a folder of them or published, to download it
  subtree: null  # a part of WordNet, such as mammal or travel.v.01; null is food. Or the benchmark in data.split_dir
  split_seed: null  # draws the held-out terms; by default it follows seed
  max_terms: 12000  # nodes that training leaves out and places again; all the nodes are candidates
  batch_size: 32

  # How to read data.path, where the file leaves a doubt.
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
  sheet: null
  cycles: merge
