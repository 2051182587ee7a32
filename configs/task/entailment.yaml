# @package _global_
task:
  _target_: boxexp.tasks.entailment.EntailmentTask

entailment:
  _target_: boxexp.tasks.entailment.Roles
  denominator: premise  # whose volume divides the intersection's: premise, or hypothesis as the paper prints it
  heads: shared  # shared uses one output layer for both sentences, and separate one each, as in the authors' code
