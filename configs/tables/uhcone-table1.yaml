title: "UHCone, Table 1: links in WordNet with no direction"
source: Yang et al. 2024, Table 1, on the authors' own split, which is not available.
metric: test/auc
digits: 2
protocol: >-
  The closure's edges are split 90 / 5 / 5 by the seed. Every method's epoch is chosen on validation AUC from the last
  40% of the run. On mammals every cell had the same number of trials, on the validation pairs of another seed.
  On nouns all methods share the experiment's settings. An improvement is UHCone's over hyperbolic, relative and
  paired by seed.
departures:
  - The Fermi-Dirac decoder is wider than the usual one, and negatives weigh more. That lifts every row.
  - Points are trained by Adam, as vectors tangent at the origin.
overrides: [experiment=wordnet_uhcone]
columns:
  Mammals, dim 2: [data.subtree=mammal, dim=2]
  Mammals, dim 5: [data.subtree=mammal, dim=5]
  Mammals, dim 10: [data.subtree=mammal, dim=10]
  Nouns, dim 2: [data.subtree=null, dim=2]
  Nouns, dim 5: [data.subtree=null, dim=5]
  Nouns, dim 10: [data.subtree=null, dim=10]
rows:
  - name: Shallow Euclidean
    overrides: [encoder=shallow, geometry=euclidean, objective=link]
    published: "${published:wordnet_uhcone,shallow,euclidean,link}"
  - name: Shallow hyperbolic
    overrides: [encoder=shallow, geometry=poincare, objective=link]
    published: "${published:wordnet_uhcone,shallow,poincare,link}"
  - name: Shallow HCone
    overrides: [encoder=shallow, geometry=poincare, objective=hcone]
    published: "${published:wordnet_uhcone,shallow,poincare,hcone}"
  - name: Shallow GHCone
    overrides: [encoder=shallow, geometry=poincare, objective=ghcone]
    published: "${published:wordnet_uhcone,shallow,poincare,ghcone}"
  - name: Shallow UHCone
    overrides: [encoder=shallow, geometry=poincare, objective=uhcone]
    published: "${published:wordnet_uhcone,shallow,poincare,uhcone}"
  - name: Shallow improvement, %
    gain: [Shallow UHCone, Shallow hyperbolic]
    relative: true
    published: [2.08, 2.82, 4.30, 1.48, 1.22, 0.75]
  - name: Graph Euclidean
    overrides: [encoder=gnn, geometry=euclidean, objective=link]
    published: "${published:wordnet_uhcone,gnn,euclidean,link}"
  - name: Graph hyperbolic
    overrides: [encoder=gnn, geometry=poincare, objective=link]
    published: "${published:wordnet_uhcone,gnn,poincare,link}"
  - name: Graph HCone
    overrides: [encoder=gnn, geometry=poincare, objective=hcone]
    published: "${published:wordnet_uhcone,gnn,poincare,hcone}"
  - name: Graph GHCone
    overrides: [encoder=gnn, geometry=poincare, objective=ghcone]
    published: "${published:wordnet_uhcone,gnn,poincare,ghcone}"
  - name: Graph UHCone
    overrides: [encoder=gnn, geometry=poincare, objective=uhcone]
    published: "${published:wordnet_uhcone,gnn,poincare,uhcone}"
  - name: Graph improvement, %
    gain: [Graph UHCone, Graph hyperbolic]
    relative: true
    published: [1.22, 4.71, 3.64, 1.87, 2.58, 2.80]
claims:
  - {says: "With the shallow encoder, hyperbolic beats Euclidean.", row: Shallow hyperbolic, above: [Shallow Euclidean]}
  - {says: "With the shallow encoder, UHCone beats hyperbolic.", row: Shallow UHCone, above: [Shallow hyperbolic]}
  - says: With the shallow encoder, HCone and GHCone do harm.
    row: Shallow hyperbolic
    above: [Shallow HCone, Shallow GHCone]
  - {says: "With the graph encoder, hyperbolic beats Euclidean.", row: Graph hyperbolic, above: [Graph Euclidean]}
  - {says: "With the graph encoder, UHCone beats hyperbolic.", row: Graph UHCone, above: [Graph hyperbolic]}
  - says: With the graph encoder, HCone and GHCone do harm.
    row: Graph hyperbolic
    above: [Graph HCone, Graph GHCone]
tune:
  - {when: [data.subtree=mammal], choose: [optimizer.lr=0.12, optimizer.lr=0.04]}
  - {when: [data.subtree=mammal], choose: ["", link.radius=25 link.temperature=6]}
  - {when: [data.subtree=mammal, objective=link], choose: ["", link.negative_weight=8]}
  - {when: [data.subtree=mammal, objective=hcone], choose: ["", objective.weight=0.01]}
  - {when: [data.subtree=mammal, objective=ghcone], choose: ["", objective.weight=0.01]}
  - {when: [data.subtree=mammal, objective=uhcone], choose: ["", objective.weight=0.01]}
rules:
  - {seconds: 1.5}
  - {when: [encoder=gnn], seconds: 7}
  - {when: [objective=ghcone], seconds: 9}
  - {budgets: [laptop], seeds: [0, 1]}
  - {budgets: [paper], seeds: [0, 1, 2, 3, 4]}
  - {budgets: [paper], when: [data.subtree=null], seconds: 700}
  - budgets: [laptop]
    when: [data.subtree=null]
    overrides: [trainer.max_epochs=4, schedule.validate_every=1, data.negatives=2, data.batch_size=20000]
    seeds: [0]
    seconds: 20
    note: Shortened to 4 epochs of 100, with 2 negatives an edge in place of 5.
  - budgets: [smoke]
    overrides: [data.subtree=mammal, trainer.max_epochs=2, data.min_batches=1]
    seeds: [0]
    seconds: 0.1
