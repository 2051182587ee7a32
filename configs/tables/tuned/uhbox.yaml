# Chosen on validation data by `boxexp tune`.
- when: [experiment=wordnet_uhcone, recipe=published, dim=10, objective=link, data.subtree=mammal]
  row: Hyperbolic link model
  budgets: &id001 [laptop, paper]
  overrides: [link.radius=0, optimizer.lr=0.04]
- when: [experiment=wordnet_uhcone, recipe=published, dim=10, objective=link, data.subtree=null]
  row: Hyperbolic link model
  budgets: *id001
  overrides: [link.radius=-2, optimizer.lr=0.04, trainer.max_epochs=200]
- when: [experiment=wordnet_uhcone, recipe=published, dim=10, objective=uhcone, data.subtree=mammal]
  row: UHCone
  budgets: *id001
  overrides: [link.radius=0, optimizer.lr=0.04]
- when: [experiment=wordnet_uhcone, recipe=published, dim=10, objective=uhcone, data.subtree=null]
  row: UHCone
  budgets: *id001
  overrides: [link.radius=-2, optimizer.lr=0.04, objective.weight=0.01, trainer.max_epochs=200]
- when: [experiment=wordnet_uhbox, directions=random, data.subtree=mammal]
  row: Boxes, directed at random
  budgets: *id001
  overrides: [intersection.intersection_temperature=0.11, regularizer.weight=0.0016, trainer.max_epochs=400]
- when: [experiment=wordnet_uhbox, directions=random, data.subtree=null]
  row: Boxes, directed at random
  budgets: *id001
  overrides: [trainer.max_epochs=400]
- when: [experiment=wordnet_uhbox, directions=degree, data.subtree=mammal]
  row: Boxes, by degree
  budgets: *id001
  overrides: [objective.negative_weight=3]
- when: [experiment=wordnet_uhbox, directions=degree, data.subtree=null]
  row: Boxes, by degree
  budgets: *id001
  overrides: [intersection.intersection_temperature=0.44, regularizer.weight=0.0016, trainer.max_epochs=400]
- when: [experiment=wordnet_uhbox, directions=peeling, data.subtree=mammal]
  row: Boxes, by peeling
  budgets: *id001
  overrides: [objective.negative_weight=0.3, trainer.max_epochs=400]
- when: [experiment=wordnet_uhbox, directions=peeling, data.subtree=null]
  row: Boxes, by peeling
  budgets: *id001
  overrides: [intersection.intersection_temperature=0.44, trainer.max_epochs=400]
- when: [experiment=wordnet_uhbox, directions=norms, data.subtree=mammal]
  row: Boxes, by norms
  budgets: *id001
  overrides: [intersection.intersection_temperature=0.11, objective.negative_weight=0.3, trainer.max_epochs=400]
- when: [experiment=wordnet_uhbox, directions=norms, data.subtree=null]
  row: Boxes, by norms
  budgets: *id001
  overrides: [intersection.intersection_temperature=0.11, regularizer.weight=0.0016, trainer.max_epochs=400]
- when: [experiment=wordnet_uhbox, data.subtree=mammal]
  row: Boxes, source chosen on validation
  budgets: *id001
  overrides: []
- when: [experiment=wordnet_uhbox, data.subtree=null]
  row: Boxes, source chosen on validation
  budgets: *id001
  overrides: [intersection.intersection_temperature=0.11, regularizer.weight=0.0016, trainer.max_epochs=400]
