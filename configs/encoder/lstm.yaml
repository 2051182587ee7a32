_target_: boxexp.encoders.LSTMEncoder
embedding_dim: 128
hidden: 64  # in each direction
head_hidden: 0  # the width of a hidden layer after pooling, or 0 for none
dropout: 0.0
min_count: 2
max_length: 128
vectors: null  # a GloVe or word2vec text file, or a hub model whose input embeddings to start from
