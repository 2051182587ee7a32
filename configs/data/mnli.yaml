# @package _global_
defaults:
  - override /task: entailment

data:
  _target_: boxexp.tasks.entailment.EntailmentDataModule
  path: null  # a folder, archive or table of sentence pairs; null downloads MNLI
  max_pairs: null  # the most pairs to train on
  validation_pairs: 5000  # how many training pairs to hold out, by premise; never more than a tenth
  batch_size: 128
  entails: null  # the label that means entailment, if the labels are 0 and 1
  encoding: null
  split_seed: 0  # the seed that draws the split; ${seed} draws another split for each seed
