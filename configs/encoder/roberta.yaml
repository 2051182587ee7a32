_target_: boxexp.encoders.TransformerEncoder
name: FacebookAI/roberta-base  # any hub name or local folder
layers: null  # use only the lowest so many
frozen_layers: 0
keep_dropout: true
lr_factor: 0.02  # the transformer's learning rate, as a share of optimizer.lr
max_length: 128
