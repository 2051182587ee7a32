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
  - directions: none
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

seed: 0  # decides the initial weights and every batch
dim: 5  # the geometry's dimensions; a box has 2 * dim parameters
engine: auto  # how a graph is trained: auto, autograd, hybrid or fused
threads: null  # how many CPU threads to use; null uses every core
rate_per_pair: false  # for SGD on a graph: if true, the gradient is summed over a batch's pairs and clipped at 5
start_from: null  # a run folder whose embeddings to start from, matched by name; or exact, to start from exact boxes
monitor: auto  # the validation metric that chooses the best epoch, such as val/auc; auto uses the task's own
testing: end  # when to score the test data: at the end, never (for tuning), or always (to draw a graph's test curves)

schedule:
  _target_: boxexp.training.Schedule
  # The share of the run that trains on the link or prototype loss alone, before the objective starts. It does not touch
  # the learning rate.
  warmup_share: 0.0
  settle_share: 0.0  # the share after the warm-up in which no epoch may be chosen as the best
  ramp_share: 0.0  # the share at the start in which the learning rate rises from zero
  decay_share: 0.5  # the share at the end in which the learning rate falls to zero
  step_every: null  # after each so many epochs, the learning rate is multiplied by step_factor
  step_factor: 1.0
  validate_every: 10  # epochs between validations

# The link loss, for points. It is the main loss on a graph without directions, and the warm-up on one with them.
link:
  _target_: boxexp.objectives.Link
  radius: 2.0  # the squared distance at which a link has probability one half
  temperature: 1.0
  negative_weight: 1.0  # the weight of a negative in the loss, where an edge has 1

hydra:
  callbacks:
    begun:
      _target_: boxexp.sweeps.jobs.SweepStartCallback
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
        experiment        toy_box, wordnet_box, wordnet_box_best, wordnet_hcone, wordnet_uhcone, wordnet_uhbox,
                          wordnet_exact, wordnet_reachability, wordnet_order, wordnet_disk, wordnet_lorentz,
                          wordnet_lorentz_refined, wordnet_reconstruction, wordnet_text, wordnet_placement,
                          mnli_lstm, mnli_roberta, cub_protonet, cub_hyperbolic, cub_uhcone, cub_box,
                          hmc, hmc_box, categorize
        task              graph, entailment, fewshot, placement, classification
        geometry          box, tbox, poincare, euclidean, order, disk, lorentz
        parameterization  min_delta, corners, sigmoid, tanh
        intersection      hard, gumbel
        volume            soft, bessel, hard
        regularizer       none, volume, l2_side
        encoder           shallow, gnn, lstm, roberta, frozen, conv4, mlp
        head              max, chmcnn, product, box, flat, softmax
        objective         containment, link, prototype, hcone, ghcone, uhcone, classifier, margin, softmax,
                          cross_entropy
        mining            none, nested, cousins
        directions        none, auto, norms, peeling, degree, random
        optimizer         lazy_adam, adam, adamw, sgd, lorentz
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
