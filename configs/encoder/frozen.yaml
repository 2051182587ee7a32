_target_: boxexp.encoders.FrozenEncoder
name: sentence-transformers/all-MiniLM-L6-v2  # any hub name or local folder; only a linear head trains
layers: null  # use only the lowest so many
max_length: 64
