_target_: boxexp.tasks.graph.GraphDataModule
path: null  # your own hierarchy file, in place of WordNet
val_path: null  # your own held-out edges; data.path then holds the training edges, which are taken as they are
test_path: null
split_seed: null  # draws the split; by default it follows seed
split_dir: null  # published, to download the split of Ganea et al. 2018, or a folder of it; else drawn from the seed
subtree: null  # a part of WordNet, such as mammal
closure_percent: 10  # of the indirect edges, given to training beside the basic ones; 100 holds nothing out
hide_directions: false  # true: predict links in the closure, with no directions in training
train_percent: 90  # of the closure's edges, given to training when directions are hidden
direct_edges: false  # true, with directions hidden: train on the direct edges alone, and test on indirect ones

batch_size: 5000  # edges, at most
min_batches: 25  # an epoch; a small graph gets smaller batches
negatives: 2  # for each edge
filter_negatives: true  # a negative is never a training edge
replace: both  # a negative replaces the edge's parent and its child in turn; or parent

# How to read data.path, where the file leaves a doubt.
format: null
encoding: null
header: null
child: null
parent: null
path_column: null
separator: null
levels: null
code: null
relation: null
no_parent: null
parent_separator: null
label: null
definition: null
sheet: null
cycles: merge
undirected: false
