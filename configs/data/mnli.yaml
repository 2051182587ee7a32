# @package _global_
data:
  _target_: boxexp.data.entailment.load_sentences
  path: null  # a folder, archive or table; with none, the official archive is downloaded once
  max_pairs: null  # train on no more than this
  validation_pairs: 5000  # held out of the training file by premise; at most a tenth of it
  batch_size: 128
  entails: null  # the number that means entailment, where the labels are 0 and 1
  encoding: null

entailment:
  _target_: boxexp.runs.sentences.Roles
  denominator: premise  # or hypothesis, as the paper prints it
  heads: shared  # or separate, as the authors' code has them
