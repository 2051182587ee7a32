# @package _global_
defaults:
  - override /task: fewshot

data:
  _target_: boxexp.tasks.fewshot.FewShotDataModule
  path: null  # CUB's folder or archive, or your own with a subfolder for each class; null downloads CUB
  classes: null  # keep only this many classes, from the first
  ways: 5  # classes in a validation or test episode
  shots: 1  # labelled examples of each class
  queries: 15  # images of each class to classify
  train_ways: 10  # the same three, for a training episode
  train_shots: 2
  train_queries: 2
  stored_size: 160  # the short side of an image in the cache, in pixels
  num_workers: 1  # processes that augment the training images; their number cannot change a result
  split_seed: 0  # the seed that draws the split; ${seed} draws another split for each seed
