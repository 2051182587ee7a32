# @package _global_
task:
  _target_: boxexp.tasks.entailment.EntailmentTask

entailment:
  _target_: boxexp.tasks.entailment.Roles
  denominator: premise  # or hypothesis, as the paper prints it
  heads: shared  # or separate, as the authors' code has them
