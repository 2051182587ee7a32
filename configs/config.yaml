defaults:
  - _self_
  - task: graph
  - data: wordnet
  - geometry: box
  - parameterization: min_delta
  - intersection: hard
  - volume: soft
  - encoder: shallow
  - objective: containment
  - optional initializer: ${geometry}  # without one, the geometry says where nodes start
  - regularizer: none
  - mining: none
  - optimizer: lazy_adam
  - metrics: none
  - callbacks: none
  - trainer: default
  - logger: csv
  - experiment: null
  - recipe: default  # or published
  # What an experiment changes for one encoder, and for one recipe.
  - optional tuned: ${experiment}_${encoder}
  - optional variant: ${experiment}_${recipe}
  - search: null
  # A run folder holds only what boxexp writes there.
  - override hydra/job_logging: none

seed: 0
dim: 5  # of the geometry: a box has 2 * dim parameters
engine: auto  # auto, autograd, hybrid or fused
threads: null  # all cores
start_from: null  # a run folder whose embeddings to start from, matched by name; or exact, for nested boxes
monitor: auto  # the validation metric that chooses the epoch, such as val/auc; auto is the task's own
testing: end  # or never, as in a search; or always, which adds test metrics to the history for display

schedule:
  _target_: boxexp.training.Schedule
  warmup_share: 0.0
  settle_share: 0.0
  ramp_share: 0.0
  decay_share: 0.5
  step_every: null
  step_factor: 1.0
  validate_every: 10

# The Fermi-Dirac loss of points: the task's own without directions, and the warm-up with them.
link:
  _target_: boxexp.objectives.Link
  radius: 2.0
  temperature: 1.0
  negative_weight: 1.0

hydra:
  callbacks:
    begun:
      _target_: boxexp.sweeps.folders.SweepStartCallback
  output_subdir: null
  job:
    name: boxexp
  run:
    dir: outputs/${hydra.runtime.choices.experiment}/${now:%Y-%m-%d_%H-%M-%S_%f}
  sweep:
    dir: outputs/sweeps/${now:%Y-%m-%d_%H-%M-%S_%f}
  hydra_logging:
    root:
      level: WARNING
    loggers:
      hydra:
        level: INFO
    handlers:
      console:
        stream: ext://sys.stderr
  help:
    template: |
      usage: boxexp train experiment=NAME [key=value ...] [-m]

      Run an experiment, or with -m a sweep of them.

      groups, as in volume=bessel:
        experiment        toy_box, wordnet_box, wordnet_box_best, wordnet_hcone, wordnet_uhcone, wordnet_exact,
                          wordnet_reachability, wordnet_order, wordnet_disk, wordnet_lorentz, wordnet_reconstruction,
                          wordnet_placement, mnli_lstm, mnli_roberta, cub_protonet, cub_hyperbolic, cub_uhcone
        task              graph, entailment, fewshot, placement
        geometry          box, poincare, euclidean, order, disk, lorentz
        parameterization  min_delta, corners, sigmoid, tanh
        intersection      hard, gumbel
        volume            soft, bessel, hard
        regularizer       none, volume, l2_side
        encoder           shallow, gnn, lstm, roberta, frozen, conv4
        objective         containment, link, prototype, hcone, ghcone, uhcone, classifier, margin, softmax
        mining            none, nested
        optimizer         lazy_adam, adam, sgd
        metrics           none, auc
        callbacks         none, early_stopping, model_checkpoint
        logger            csv, wandb
        recipe            default, published
        search            boxes, cones

      examples:
        boxexp train experiment=wordnet_box
        boxexp train experiment=wordnet_box intersection=gumbel volume=bessel data.closure_percent=25
        boxexp train experiment=wordnet_box data.path=taxonomy.csv hydra.run.dir=my-run
        boxexp train experiment=wordnet_box,wordnet_hcone seed=0,1,2 -m

      `--cfg job` prints the config that would run, and `--hydra-help` lists Hydra's flags.
