title: "UHCone, Table 1: links in WordNet with no direction"
source: Yang et al. 2024, Table 1.
data: wordnet-split
metric: test/auc
digits: 2
caveat: The split is our inference, since the paper has no code and its appendix reads otherwise.
protocol: >-
  Training has the direct edges both ways. Validation and test are the held-out indirect edges of Ganea et al. 2018, with
  their negatives, so a seed changes only training. A run has 200 epochs on mammals and 100 on nouns. The cone terms start
  half way, and every method's epoch is chosen on validation AUC from the last 40% of the run. Every cell was tuned on
  the validation pairs at another seed, in ten trials on mammals and five on nouns, the untuned recipe among them.
  An improvement is UHCone's over hyperbolic, relative and paired by seed.
departures:
  - The decoder's radius and the learning rate are tuned, and that lifts every row far more than any cone term does.
  - Points are trained by Adam, as vectors tangent at the origin.
overrides: [experiment=wordnet_uhcone, recipe=published]
columns:
  Mammals, dim 2: [data.subtree=mammal, dim=2]
  Mammals, dim 5: [data.subtree=mammal, dim=5]
  Mammals, dim 10: [data.subtree=mammal, dim=10]
  Nouns, dim 2: [data.subtree=null, dim=2]
  Nouns, dim 5: [data.subtree=null, dim=5]
  Nouns, dim 10: [data.subtree=null, dim=10]
rows:
  - name: Shallow Euclidean
    block: shallow
    overrides: [encoder=shallow, geometry=euclidean, objective=link]
    published: "${published:wordnet_uhcone,shallow,euclidean,link}"
  - name: Shallow hyperbolic
    block: shallow
    overrides: [encoder=shallow, geometry=poincare, objective=link]
    published: "${published:wordnet_uhcone,shallow,poincare,link}"
  - name: Shallow HCone
    block: shallow
    overrides: [encoder=shallow, geometry=poincare, objective=hcone]
    published: "${published:wordnet_uhcone,shallow,poincare,hcone}"
  - name: Shallow GHCone
    block: shallow
    overrides: [encoder=shallow, geometry=poincare, objective=ghcone]
    published: "${published:wordnet_uhcone,shallow,poincare,ghcone}"
  - name: Shallow UHCone
    block: shallow
    overrides: [encoder=shallow, geometry=poincare, objective=uhcone]
    published: "${published:wordnet_uhcone,shallow,poincare,uhcone}"
  - name: Shallow improvement, %
    block: shallow
    gain: [Shallow UHCone, Shallow hyperbolic]
    relative: true
    published: [2.08, 2.82, 4.30, 1.48, 1.22, 0.75]
  - name: Graph Euclidean
    block: graph
    overrides: [encoder=gnn, geometry=euclidean, objective=link]
    published: "${published:wordnet_uhcone,gnn,euclidean,link}"
  - name: Graph hyperbolic
    block: graph
    overrides: [encoder=gnn, geometry=poincare, objective=link]
    published: "${published:wordnet_uhcone,gnn,poincare,link}"
  - name: Graph HCone
    block: graph
    overrides: [encoder=gnn, geometry=poincare, objective=hcone]
    published: "${published:wordnet_uhcone,gnn,poincare,hcone}"
  - name: Graph GHCone
    block: graph
    overrides: [encoder=gnn, geometry=poincare, objective=ghcone]
    published: "${published:wordnet_uhcone,gnn,poincare,ghcone}"
  - name: Graph UHCone
    block: graph
    overrides: [encoder=gnn, geometry=poincare, objective=uhcone]
    published: "${published:wordnet_uhcone,gnn,poincare,uhcone}"
  - name: Graph improvement, %
    block: graph
    gain: [Graph UHCone, Graph hyperbolic]
    relative: true
    published: [1.22, 4.71, 3.64, 1.87, 2.58, 2.80]
claims:
  - says: With the shallow encoder, hyperbolic beats Euclidean.
    row: Shallow hyperbolic
    above: [Shallow Euclidean]
    subject: Hyperbolic
  - says: With the shallow encoder, UHCone beats hyperbolic.
    row: Shallow UHCone
    above: [Shallow hyperbolic]
    subject: UHCone
  - says: With the shallow encoder, HCone and GHCone do harm.
    row: Shallow hyperbolic
    above: [Shallow HCone, Shallow GHCone]
    subject: Against the better of them, plain hyperbolic
  - says: With the graph encoder, hyperbolic beats Euclidean.
    row: Graph hyperbolic
    above: [Graph Euclidean]
    subject: Hyperbolic
  - says: With the graph encoder, UHCone beats hyperbolic.
    row: Graph UHCone
    above: [Graph hyperbolic]
    subject: UHCone
  - says: With the graph encoder, HCone and GHCone do harm.
    row: Graph hyperbolic
    above: [Graph HCone, Graph GHCone]
    subject: Against the better of them, plain hyperbolic
tune:
  - {choose: ["", link.radius=0 optimizer.lr=0.04, link.radius=-2 optimizer.lr=0.04]}
  - when: [data.subtree=mammal]  # the second is the experiment's own, without the recipe
    choose: ["", link.radius=15 link.temperature=16 link.negative_weight=4 data.negatives=5 optimizer.lr=0.12]
  - {when: [data.subtree=mammal], choose: ["", optimizer.lr=0.15]}
  - {when: [data.subtree=mammal], choose: ["", data.negatives=3, data.negatives=10]}
  # The weight of the cone term, or for a method that has none, that of the negatives.
  - {when: [objective=link], choose: ["", link.negative_weight=0.5]}
  - {when: [objective=hcone], choose: ["", objective.weight=0.01]}
  - {when: [objective=ghcone], choose: ["", objective.weight=0.01]}
  - {when: [objective=uhcone], choose: ["", objective.weight=0.01]}
  - {when: [data.subtree=mammal, objective=link], choose: ["", link.negative_weight=0.25, link.negative_weight=2]}
  - {when: [data.subtree=mammal, objective=hcone], choose: ["", objective.weight=0.2, objective.weight=0.5]}
  - {when: [data.subtree=mammal, objective=ghcone], choose: ["", objective.weight=0.2, objective.weight=0.5]}
  - {when: [data.subtree=mammal, objective=uhcone], choose: ["", objective.weight=0.2, objective.weight=0.5]}
  # On nouns the negatives' weight moves AUC more than a cone term does, so the cone rows try the baseline's value too.
  - {when: [data.subtree=null, objective=link], choose: ["", link.negative_weight=2]}
  - {when: [data.subtree=null, objective=hcone], choose: ["", link.negative_weight=0.5]}
  - {when: [data.subtree=null, objective=ghcone], choose: ["", link.negative_weight=0.5]}
  - {when: [data.subtree=null, objective=uhcone], choose: ["", link.negative_weight=0.5]}
rules:
  - {when: [objective=link], overrides: [schedule.settle_share=0.6]}  # so that every method chooses among the same epochs
  - {seconds: 1}
  - {when: [objective=ghcone], seconds: 5}
  - {when: [data.subtree=null], overrides: [trainer.max_epochs=100, data.min_batches=1, schedule.validate_every=20], seconds: 7}
  - {when: [data.subtree=null, encoder=gnn], seconds: 15}
  - {when: [data.subtree=null, objective=ghcone], seconds: 35}
  - {budgets: [paper], seeds: [0, 1, 2, 3, 4]}
  - budgets: [smoke]
    overrides: [data.subtree=mammal, trainer.max_epochs=2, data.min_batches=1]
    seeds: [0]
    seconds: 0.1
    note: Every cell used WordNet's mammals, for two epochs.
