title: "Box paper, Table 5: WordNet's transitive closure"
source: Chheda et al. 2021, Table 5.
data: wordnet-split
metric: test/f1
tolerates:
  "Not the published file: train_50percent.": The training edges at 50% are a new draw, and not the published file.
also: [test/all_pairs_f1]
protocol: >-
  Min-delta boxes at dim 5, with the hard intersection, the soft volume and cross-entropy, under the learned protocol. The
  columns give the share of the indirect edges that training sees. The first row has no control of size of any kind. Most
  cells train for 220 epochs. Both cells at 0%, and the unregularised one at 10%, need longer runs in larger batches. Each
  cell was tuned in up to six trials, on the validation pairs at another seed.
departures:
  - Adam and the regulariser update only the boxes in a batch, and the learning rate falls to zero.
  - An edge has one or two negatives, where the paper says ten, and a negative is never a training edge.
  - In the three longer cells a negative weighs 0.08 or 0.2 of an edge, where the paper weighs them alike.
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
  # The short recipe.
  - when: [trainer.max_epochs=100, regularizer=volume]
    choose: [regularizer.weight=0.005, regularizer.weight=0.06, regularizer.weight=0.25]
  - when: [trainer.max_epochs=100, regularizer=none]
    choose: [volume.volume_temperature=0.1, volume.volume_temperature=0.39, volume.volume_temperature=1.5]
  - {when: [trainer.max_epochs=100], choose: ["", optimizer.lr=0.035]}
  - {when: [trainer.max_epochs=100], choose: ["", data.negatives=1]}
  - {when: [trainer.max_epochs=100], choose: ["", trainer.max_epochs=220]}
  # The longer one.
  - {when: [data.batch_size=20000], choose: [optimizer.lr=0.03, optimizer.lr=0.07, optimizer.lr=0.35]}
  - {when: [data.batch_size=20000], choose: ["", objective.negative_weight=0.08]}
  - {when: [data.batch_size=20000, regularizer=volume], choose: ["", regularizer.weight=0.03]}
  - {when: [data.batch_size=20000, regularizer=none], choose: ["", volume.volume_temperature=0.6]}
rules:
  - {seconds: 35}
  - when: [data.closure_percent=0]
    overrides: &longer [data.batch_size=20000, data.min_batches=1, data.negatives=1, objective.negative_weight=0.2,
                        volume.volume_temperature=1, parameterization.beta=1, initializer.maximum=1,
                        "optimizer.betas=[0.9,0.999]", schedule.validate_every=50, trainer.max_epochs=1500]
    seconds: 80
  - {when: [data.closure_percent=10, regularizer=none], overrides: *longer}
  - {when: [data.closure_percent=10, regularizer=none], overrides: [trainer.max_epochs=600], seconds: 50}
  - {budgets: [paper], seeds: [0, 1, 2, 3, 4]}
  - budgets: [smoke]
    overrides: [data.subtree=mammal, trainer.max_epochs=2]
    seeds: [0]
    seconds: 0.1
    note: Every cell used WordNet's mammals, for two epochs.
