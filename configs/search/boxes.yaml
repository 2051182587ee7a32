# @package _global_
# For wordnet_box_best. The volume's temperature only sets the unit of length, so it is not searched.
defaults:
  - common/optuna

hydra:
  sweeper:
    params:
      optimizer.lr: tag(log, interval(0.04, 0.25))
      intersection.intersection_temperature: tag(log, interval(0.03, 0.12))
      regularizer.weight: tag(log, interval(0.04, 0.6))
      objective.negative_weight: tag(log, interval(0.25, 1.2))
      objective.negative_cap: tag(log, interval(0.15, 1.5))
      objective.stiffness: tag(log, interval(0.2, 4.0))
      objective.early_negatives: tag(log, interval(1.0, 8.0))
      data.wrong_parents: interval(0.5, 0.95)
