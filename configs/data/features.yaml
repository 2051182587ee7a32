# @package _global_
defaults:
  - override /task: classification

data:
  _target_: boxexp.tasks.classification.FeatureDataModule
  path: null  # a table with a column of labels, an ARFF file, or a folder of ARFF files
  benchmark: null  # one of the twelve public sets, such as cellcycle_FUN; it is downloaded unless data.path holds it
  val_path: null  # without validation items, a fifth of the training items are held out
  test_path: null
  taxonomy: null  # the hierarchy of labels, unless an ARFF file declares it or each label is a path such as a/b/c
  split_seed: 0  # the seed that draws the validation items
  batch_size: 128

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
