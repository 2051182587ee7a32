_target_: boxexp.tasks.graph.toy.ToyDataModule
batch_size: 1
min_batches: 1
negatives: 0
filter_negatives: false
