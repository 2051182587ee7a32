title: "Boxes from a graph without directions"
data: wordnet-split
metric: test/auc
also: [test/training_direction_accuracy]
digits: 2
protocol: >-
  That of Table 1, at ten numbers a node: training has the direct edges with no direction, and the test has held-out
  indirect edges. Every cell had seven trials on the validation pairs, at another seed. The boxes' trials start from
  wordnet_box_best, whose settings were tuned on directed edges; no direction reaches a run or a trial here. The last
  row is the experiment's default, in which each run chooses its source on validation data.
columns:
  Mammals: [data.subtree=mammal]
  Nouns: [data.subtree=null]
rows:
  - {name: Hyperbolic link model, overrides: [experiment=wordnet_uhcone, recipe=published, dim=10, objective=link]}
  - {name: UHCone, overrides: [experiment=wordnet_uhcone, recipe=published, dim=10, objective=uhcone]}
  - {name: "Boxes, directed at random", overrides: [experiment=wordnet_uhbox, directions=random]}
  - {name: "Boxes, by degree", overrides: [experiment=wordnet_uhbox, directions=degree]}
  - {name: "Boxes, by peeling", overrides: [experiment=wordnet_uhbox, directions=peeling]}
  - {name: "Boxes, by norms", overrides: [experiment=wordnet_uhbox, directions=norms]}
  - {name: "Boxes, source chosen on validation", overrides: [experiment=wordnet_uhbox]}
claims:
  - says: Boxes on inferred directions beat the link model and UHCone.
    row: "Boxes, source chosen on validation"
    above: [Hyperbolic link model, UHCone]
    subject: The default
  - says: Norms give better directions than peeling.
    row: "Boxes, by norms"
    above: ["Boxes, by peeling"]
    subject: The row with norms
tune:
  - when: [experiment=wordnet_uhcone]
    choose:
      - ""
      - link.radius=0 optimizer.lr=0.04
      - link.radius=-2 optimizer.lr=0.04
      - link.radius=15 link.temperature=16 link.negative_weight=4 data.negatives=5 optimizer.lr=0.12
  - {when: [experiment=wordnet_uhcone], choose: ["", link.negative_weight*0.5]}
  - {when: [objective=link], choose: ["", data.negatives=3]}
  - {when: [objective=uhcone], choose: ["", objective.weight=0.01]}
  - when: [experiment=wordnet_uhbox]
    choose: ["", intersection.intersection_temperature*0.5, intersection.intersection_temperature*2]
  - {when: [experiment=wordnet_uhbox], choose: ["", objective.negative_weight*0.3, objective.negative_weight*3]}
  - {when: [experiment=wordnet_uhbox], choose: ["", regularizer.weight*0.2]}
  - {choose: ["", trainer.max_epochs*2]}
rules:
  - {seconds: 3}
  - {when: [data.subtree=null], seconds: 40}
  - {when: [objective=link], overrides: [schedule.settle_share=0.6]}  # so that it chooses among UHCone's epochs
  - when: [experiment=wordnet_uhcone, data.subtree=null]
    overrides: [trainer.max_epochs=100, data.min_batches=1, schedule.validate_every=20]
  - budgets: [smoke]
    overrides: [data.subtree=mammal, trainer.max_epochs=2, data.min_batches=1]
    seeds: [0]
    seconds: 0.5
    note: Every cell used WordNet's mammals, for two epochs.
