# @package _global_
# The settings of mnli_roberta.
data:
  max_pairs: ${if_gpu:null,12000}
  validation_pairs: ${if_gpu:5000,1200}
  batch_size: ${if_gpu:32,16}
encoder:
  layers: ${if_gpu:null,8}
  frozen_layers: ${if_gpu:0,4}
  keep_dropout: ${if_gpu:true,false}
  lr_factor: ${if_gpu:0.02,0.1}
optimizer:
  lr: 1.0e-3
schedule:
  ramp_share: 0.05
  decay_share: 0.95
trainer:
  max_epochs: ${if_gpu:3,1}
  precision: auto
