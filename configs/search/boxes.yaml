# @package _global_
# The search space for wordnet_box_best.
# The volume's temperature only sets the unit of length, so it is not searched.
defaults:
  - common/optuna

hydra:
  sweeper:
    params:
      optimizer.lr: tag(log, interval(0.03, 0.25))
      intersection.intersection_temperature: tag(log, interval(0.015, 0.25))
      regularizer.weight: tag(log, interval(0.003, 0.6))
      objective.negative_weight: tag(log, interval(0.08, 0.8))
      objective.stiffness: tag(log, interval(1.0, 15.0))
      objective.early_pull: tag(log, interval(0.05, 1.0))
