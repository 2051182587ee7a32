_target_: boxexp.encoders.LSTMEncoder
embedding_dim: 128
hidden: 64  # the LSTM's width in each direction
head_hidden: 0  # the width of a hidden layer after pooling, or 0 for none
dropout: 0.0
min_count: 2  # a word enters the vocabulary if training has it this often
max_length: 128  # a longer text is cut to this many tokens
vectors: null  # a GloVe or word2vec text file, or a hub model whose input embeddings to start from
