# @package _global_
# Table 6's RoBERTa row. With a GPU it tunes every layer on all the pairs, as the paper does.
# Without one it makes a single pass over some of the pairs, through the lowest eight layers, four of them frozen.
defaults:
  - mnli_lstm
  - /tuned/mnli_transformer
  - override /encoder: roberta
  - override /optimizer: adam
