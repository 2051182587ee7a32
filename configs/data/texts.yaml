# @package _global_
defaults:
  - override /task: classification

data:
  _target_: boxexp.tasks.classification.TextDataModule
  taxonomy: null  # the hierarchy of labels, in any format that boxexp reads
  path: null  # a table of text and label, with a row for each label of an item; null learns from the taxonomy alone
  val_path: null  # without it, a fifth of the items in data.path are held out
  test_path: null
  split_seed: 0  # the seed that draws the validation items
  batch_size: 256

  # How to read data.taxonomy, if boxexp cannot tell from the file. `boxexp inspect --help` describes these as flags.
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
