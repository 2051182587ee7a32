# @package _global_
data:
  _target_: boxexp.data.entailment.load_sentences
  path: data/pairs.tsv
  max_pairs: null
  validation_pairs: 5000
  batch_size: 128
  entails: null
  encoding: null
entailment:
  _target_: boxexp.runs.sentences.Roles
  denominator: premise
  heads: shared
