_target_: boxexp.tasks.graph.GraphDataModule
path: null  # your own hierarchy file; null uses WordNet's nouns
val_path: null  # a file of your own validation edges; data.path then holds just the training edges
test_path: null  # the same, for test edges
split_seed: 0  # the seed that draws the split; ${seed} draws another split for each seed
split_dir: null  # a folder with the split of Ganea et al. 2018, or published to download it; null draws a split
subtree: null  # train on the part of WordNet below this noun, such as mammal
closure_percent: 10  # the share of the indirect edges that training also sees; 100 holds nothing out
hide_directions: false  # if true, training is not told which end of an edge is the parent
train_percent: 90  # with hidden directions, the share of the closure's edges that training sees
direct_edges: false  # with hidden directions, train on the direct edges alone and test on indirect ones

hold_out: edges  # or nodes, which tests an encoder of text on leaves that it has never seen
glosses: false  # if true, WordNet's nodes get their words and definitions, from a copy of WordNet on this machine
batch_size: 5000  # the most edges in a batch
min_batches: 25  # the fewest batches in an epoch, so a small graph gets smaller batches
negatives: 2  # how many negatives to draw for each edge
filter_negatives: true  # if true, a negative is never a training edge
replace: both  # which end of an edge a negative replaces: parent, or both in turn

# How to read data.path, if boxexp cannot tell from the file. `boxexp inspect --help` describes these as flags.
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
synonyms: null
language: null
sheet: null
cycles: error
undirected: false
