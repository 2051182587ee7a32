# @package _global_
# An encoder that trains cannot feed the ranker, whose features are computed once.
placement:
  scorer: geometry
  negatives: 64
