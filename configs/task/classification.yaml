# @package _global_
task:
  _target_: boxexp.tasks.classification.ClassificationTask

baselines: true  # for text: also measure cosine, nearest neighbours and an SVM, which takes longer than training
