# @package _global_
# A transformer that is tuned cannot feed the ranker, whose features are computed once. It encodes every candidate at
# each step, so there are few of them.
placement:
  scorer: geometry
  negatives: 16
encoder:
  max_length: 64
