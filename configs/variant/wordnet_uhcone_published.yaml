# @package _global_
# The split that we infer for Table 1 of Yang et al. 2024: training sees the direct edges both ways, and is tested on
# the indirect edges of Ganea et al. 2018. The paper's appendix says "train (90%)", and it has no code, but its figures
# are in this split's range and 25 points below the closure's. data.split_dir=published takes the published split.
#
# The decoder is the usual one, and the cone term starts at epoch 100, as in the paper. It gives no learning rate.
data:
  direct_edges: true
  negatives: 1
link:
  radius: 2.0
  temperature: 1.0
  negative_weight: 1.0
optimizer:
  lr: 0.01
trainer:
  max_epochs: 200
