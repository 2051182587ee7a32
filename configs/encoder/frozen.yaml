_target_: boxexp.encoders.FrozenEncoder
name: sentence-transformers/all-MiniLM-L6-v2  # a hub name or a local folder; only a linear head on it trains
layers: null  # if set, use only this many of the lowest layers
max_length: 64  # a longer text is cut to this many tokens, or to the model's own length if that is less
pooling: auto  # a sentence encoder's own pooling, dense layers and prompt; mean ignores them
