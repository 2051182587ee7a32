# @package _global_
# With encoder=roberta, mnli_lstm is mnli_roberta. Hydra lets an overlay change a group's keys, but not its choice.
defaults:
  - mnli_transformer

optimizer:
  _target_: torch.optim.Adam
  betas: [0.9, 0.999]
