_target_: boxexp.data.sources.toy_split
batch_size: 1
min_batches: 1
negatives: 0
filter_negatives: false
