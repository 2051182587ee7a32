# @package _global_
# What every search shares. A run and the sampler both follow from their seeds, so the same command
# asks for the same trials again, and finds the finished ones in hydra.sweep.dir.
defaults:
  - override /hydra/sweeper: optuna

seed: 100  # a seed that no reported result uses
testing: never
hydra:
  mode: MULTIRUN
  sweep:
    dir: outputs/searches/${hydra.runtime.choices.experiment}
  sweeper:
    direction: maximize
    n_trials: 20
    n_jobs: 1
    sampler:
      seed: 0
      n_startup_trials: 8
      multivariate: true
