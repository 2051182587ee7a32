# @package _global_
defaults:
  - override /task: fewshot

data:
  _target_: boxexp.tasks.fewshot.FewShotDataModule
  path: null  # CUB's folder or archive, or your own with a subfolder a class; with none, CUB is downloaded once
  classes: null  # keep only the first so many
  ways: 5
  shots: 1
  queries: 15  # of each class
  train_ways: 10
  train_shots: 2
  train_queries: 2
  stored_size: 160  # the short side of an image in the cache
  num_workers: 1  # processes that augment the training images; their number cannot change a result
  split_seed: null  # draws the split; by default it follows seed
