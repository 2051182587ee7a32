# @package _global_
# Table 6's RoBERTa row. With a GPU it tunes every layer on all the pairs, as the paper does.
# Without one it makes a single pass over some of the pairs, with the lower layers frozen.
defaults:
  - mnli_lstm
  - override /encoder: roberta
  - override /optimizer: adam

data:
  max_pairs: ${if_gpu:null,16000}
  validation_pairs: ${if_gpu:5000,1500}
  batch_size: 32
encoder:
  frozen_layers: ${if_gpu:0,8}
  dropout: ${if_gpu:true,false}
  lr_factor: ${if_gpu:0.02,0.1}
optimizer:
  lr: 1.0e-3
schedule:
  ramp_share: 0.05
  decay_share: 0.95
trainer:
  max_epochs: ${if_gpu:3,1}
  precision: ${mixed_precision:}
