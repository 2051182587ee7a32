title: "Links with no direction, when training sees the closure"
metric: test/auc
also: [test/direction_accuracy]
digits: 2
protocol: >-
  The edges of the mammals' closure are split 90 / 5 / 5 once, and training sees its edges both ways. That is an easier
  task than that of Table 1, and no published figure is for it. Every cell was tuned on that split's validation pairs, at
  a seed that is not reported, in 15 trials.
overrides: [experiment=wordnet_uhcone]
seeds: [0, 1, 2, 3, 4]
columns:
  dim 2: [dim=2]
  dim 5: [dim=5]
  dim 10: [dim=10]
rows:
  - {name: Euclidean, overrides: [geometry=euclidean, objective=link]}
  - {name: Hyperbolic, overrides: [geometry=poincare, objective=link]}
  - {name: HCone, overrides: [objective=hcone]}
  - {name: UHCone, overrides: [objective=uhcone]}
  - {name: UHCone less hyperbolic, gain: [UHCone, Hyperbolic]}
claims:
  - {says: UHCone beats hyperbolic., row: UHCone, above: [Hyperbolic], subject: It}
tune:
  - choose:
      - link.radius=2 link.temperature=1
      - link.radius=2 link.temperature=4
      - link.radius=8 link.temperature=4
      - link.radius=8 link.temperature=16
      - link.radius=16 link.temperature=4
      - link.radius=16 link.temperature=16
      - link.radius=32 link.temperature=16
  - {choose: ["", optimizer.lr=0.03, optimizer.lr=0.3]}
  - {choose: ["", link.negative_weight=1, link.negative_weight=10]}
  - {choose: ["", geometry.margin=1e-4, geometry.margin=1e-2], when: [geometry=poincare, objective=link]}
  - {choose: ["", initializer.scale=0.01, initializer.scale=1], when: [geometry=euclidean]}
  - {choose: &weight ["", objective.weight=0.01, objective.weight=0.5], when: [objective=hcone]}
  - {choose: *weight, when: [objective=uhcone]}
  - {choose: ["", data.negatives=2, data.negatives=10]}
rules:
  - {when: [objective=link], overrides: [schedule.settle_share=0.6]}  # so that every method chooses among the same epochs
  - {seconds: 1.5}
  - budgets: [smoke]
    overrides: [data.subtree=mammal, trainer.max_epochs=2, data.min_batches=1]
    seeds: [0]
    seconds: 0.1
    note: Every cell used WordNet's mammals, for two epochs.
