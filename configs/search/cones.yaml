# @package _global_
# The search space for wordnet_hcone.
defaults:
  - common/optuna

hydra:
  sweeper:
    params:
      optimizer.lr: tag(log, interval(0.04, 0.25))
      link.radius: tag(log, interval(1.0, 10.0))
      link.temperature: tag(log, interval(1.5, 8.0))
      link.negative_weight: tag(log, interval(0.5, 4.0))
      objective.K: tag(log, interval(1.0, 10.0))
      objective.margin: tag(log, interval(0.05, 0.6))
      objective.negative_weight: tag(log, interval(0.03, 0.5))
      schedule.warmup_share: interval(0.5, 0.92)
