# @package _global_
defaults:
  - override /task: entailment

data:
  _target_: boxexp.tasks.entailment.EntailmentDataModule
  path: null  # a folder, archive or table; with none, the official archive is downloaded once
  max_pairs: null  # train on no more than this
  validation_pairs: 5000  # held out of the training file by premise; at most a tenth of it
  batch_size: 128
  entails: null  # the number that means entailment, where the labels are 0 and 1
  encoding: null
  split_seed: null  # draws the split; by default it follows seed
