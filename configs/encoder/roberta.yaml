_target_: boxexp.encoders.TransformerEncoder
name: FacebookAI/roberta-base  # a hub name or a local folder
layers: null  # if set, use only this many of the lowest layers
frozen_layers: 0  # if above 0, the embeddings and this many layers do not train
keep_dropout: true
lr_factor: 0.02  # the transformer's learning rate, as a share of optimizer.lr
max_length: 128  # a longer text is cut to this many tokens, or to the model's own length if that is less
pooling: auto  # a sentence encoder's own pooling, dense layers and prompt; mean ignores them
