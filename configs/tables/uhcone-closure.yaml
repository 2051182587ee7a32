title: "Links with no direction, when training sees the closure"
metric: test/auc
also: [test/direction_accuracy]
digits: 2
protocol: >-
  The edges of the mammals' closure are split 90 / 5 / 5 by the seed, and training sees its edges both ways. That is an
  easier task than that of Table 1, and no published figure is for it. All methods share the experiment's settings, which
  were tuned on the hyperbolic baseline.
overrides: [experiment=wordnet_uhcone]
seeds: [0, 1, 2, 3, 4]
columns:
  dim 2: [dim=2]
  dim 5: [dim=5]
  dim 10: [dim=10]
rows:
  - {name: Euclidean, overrides: [geometry=euclidean, objective=link]}
  - {name: Hyperbolic, overrides: [objective=link]}
  - {name: HCone, overrides: [objective=hcone]}
  - {name: UHCone, overrides: [objective=uhcone]}
  - {name: UHCone less hyperbolic, gain: [UHCone, Hyperbolic]}
claims:
  - {says: UHCone beats hyperbolic., row: UHCone, above: [Hyperbolic], subject: It}
rules:
  - {seconds: 1.5}
  - budgets: [smoke]
    overrides: [data.subtree=mammal, trainer.max_epochs=2, data.min_batches=1]
    seeds: [0]
    seconds: 0.1
    note: Every cell used WordNet's mammals, for two epochs.
