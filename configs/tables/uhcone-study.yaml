title: "Does UHCone help? Its own settings, tuned on mammals"
data: wordnet-split
metric: test/auc
also: [test/direction_accuracy, train/cone_share]
digits: 2
protocol: >-
  That of Table 1. In the two tuned blocks, every row had 15 trials on the validation pairs at another seed. A baseline's
  trials tune the link loss, and most of a cone row's tune the cone term's weight, warm-up, K and two margins. In the
  first block only the cone term is tuned, which favours the cone rows. Levels by degree are our addition.
overrides: [experiment=wordnet_uhcone, recipe=published]
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
columns:
  dim 2: [dim=2]
  dim 5: [dim=5]
  dim 10: [dim=10]
rows:
  - name: "Recipe: hyperbolic"
    block: recipe
    overrides: [encoder=shallow, link.radius=2, objective=link]
    tuned: false
  - name: "Recipe: UHCone"
    block: recipe
    overrides: [encoder=shallow, link.radius=2, objective=uhcone, objective.level=norm]
  - name: "Recipe: levels by degree"
    block: recipe
    overrides: [encoder=shallow, link.radius=2, objective=uhcone, objective.level=degree]
  - {name: "Recipe: gain of UHCone", block: recipe, gain: ["Recipe: UHCone", "Recipe: hyperbolic"]}
  - name: "Tuned: hyperbolic"
    block: tuned
    overrides: [encoder=shallow, link.radius=0, objective=link]
  - name: "Tuned: UHCone"
    block: tuned
    overrides: [encoder=shallow, link.radius=0, objective=uhcone, objective.level=norm]
  - name: "Tuned: levels by degree"
    block: tuned
    overrides: [encoder=shallow, link.radius=0, objective=uhcone, objective.level=degree]
  - {name: "Tuned: gain of UHCone", block: tuned, gain: ["Tuned: UHCone", "Tuned: hyperbolic"]}
  - name: "Tuned graph: hyperbolic"
    block: graph
    overrides: [encoder=gnn, link.radius=0, objective=link]
  - name: "Tuned graph: UHCone"
    block: graph
    overrides: [encoder=gnn, link.radius=0, objective=uhcone, objective.level=norm]
  - {name: "Tuned graph: gain of UHCone", block: graph, gain: ["Tuned graph: UHCone", "Tuned graph: hyperbolic"]}
claims:
  - says: UHCone helps an untuned link loss.
    row: "Recipe: UHCone"
    above: ["Recipe: hyperbolic"]
    subject: It
  - says: UHCone helps a tuned link loss.
    row: "Tuned: UHCone"
    above: ["Tuned: hyperbolic"]
    subject: It
  - says: UHCone helps a tuned graph encoder.
    row: "Tuned graph: UHCone"
    above: ["Tuned graph: hyperbolic"]
    subject: It
tune:
  - {when: [link.radius=0], choose: ["", optimizer.lr=0.04, optimizer.lr=0.15]}
  - {when: [link.radius=0], choose: ["", link.radius=-2, link.radius=2]}
  - {when: [objective=uhcone], choose: ["", objective.weight=0.01, objective.weight=0.2, objective.weight=0.5]}
  - {when: [objective=uhcone], choose: ["", schedule.warmup_share=0.1 schedule.settle_share=0.5]}
  - {when: [objective=uhcone], choose: ["", objective.K=0.3, objective.K=1]}
  - {when: [objective=uhcone], choose: ["", objective.margin=0.1, objective.margin=1.5]}
  - {when: [objective=uhcone], choose: ["", objective.level_margin=0.02, objective.level_margin=0.3]}
  - {when: [link.radius=0, objective=link], choose: ["", optimizer.lr=0.02, optimizer.lr=0.08, optimizer.lr=0.25]}
  - {when: [link.radius=0, objective=link], choose: ["", data.min_batches=20]}
  - {when: [link.radius=0, objective=link], choose: ["", schedule.decay_share=0.2, schedule.decay_share=0.9]}
  - {when: [link.radius=0, objective=link], choose: ["", initializer.scale=0.01, initializer.scale=0.3]}
  - {when: [link.radius=0, objective=link], choose: ["", link.temperature=0.5, link.temperature=2]}
rules:
  - {when: [objective=link], overrides: [schedule.settle_share=0.6]}  # so that every method chooses among the same epochs
  - {seconds: 1}
  - budgets: [smoke]
    overrides: [data.subtree=mammal, trainer.max_epochs=2, data.min_batches=1]
    seeds: [0]
    seconds: 0.1
    note: Every cell used WordNet's mammals, for two epochs.
