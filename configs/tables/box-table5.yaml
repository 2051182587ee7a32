title: "Box paper, Table 5: WordNet's transitive closure"
source: Chheda et al. 2021, Table 5.
data: wordnet-split
metric: test/f1
tolerates: ["Not the published file: train_50percent."]
also: [test/all_pairs_f1]
protocol: >-
  Learned. Min-delta boxes at dim 5, the hard intersection, the soft volume and plain cross-entropy, with no cap on
  a gradient. The columns give the share of the indirect edges that training sees. Every cell had the same number
  of trials on the validation pairs of another seed. The first row has no control of size of any kind.
departures:
  - Adam and the regulariser update only the boxes in a batch, and the learning rate falls to zero.
  - An edge has one or two negatives, where the paper says ten, and a negative is never a training edge.
overrides: [experiment=wordnet_box, objective.negative_cap=0, objective.negative_weight=1, trainer.max_epochs=100]
columns:
  0%: [data.closure_percent=0]
  10%: [data.closure_percent=10]
  25%: [data.closure_percent=25]
  50%: [data.closure_percent=50]
rows:
  - {name: No regulariser, overrides: [regularizer=none], published: "${published:wordnet_box,none}"}
  - {name: Regularised, overrides: [regularizer=volume], published: "${published:wordnet_box,volume}"}
claims:
  - {says: Regularising the volume raises F1., row: Regularised, above: [No regulariser], subject: The regularised boxes}
tune:
  - {when: [regularizer=volume], choose: [regularizer.weight=0.005, regularizer.weight=0.06, regularizer.weight=0.25]}
  - when: [regularizer=none]
    choose: [volume.volume_temperature=0.1, volume.volume_temperature=0.39, volume.volume_temperature=1.5]
  - {choose: ["", optimizer.lr=0.035]}
  - {choose: ["", data.negatives=1]}
  - {choose: ["", trainer.max_epochs=220]}
rules:
  - {seconds: 22}
  - {budgets: [paper], seeds: [0, 1, 2, 3, 4]}
  - budgets: [smoke]
    overrides: [data.subtree=mammal, trainer.max_epochs=2]
    seeds: [0]
    seconds: 0.1
    note: Every cell used WordNet's mammals, for two epochs.
