title: "Ablation: what each idea in wordnet_box_best is worth"
data: wordnet-split
metric: val/f1
protocol: >-
  Each row takes one idea away and retunes nothing, which overstates its worth.
overrides: [experiment=wordnet_box_best]
columns:
  0%: [data.closure_percent=0]
  25%: [data.closure_percent=25]
rows:
  - {name: All, overrides: []}
  - {name: No stiffness, overrides: [objective.stiffness=0]}
  - {name: No early pull, overrides: [objective.early_pull=1]}
  - {name: Hard intersection, overrides: [intersection=hard]}
rules:
  - {seconds: 30}
  - {budgets: [laptop], seeds: [0]}
  - budgets: [smoke]
    overrides: [data.subtree=mammal, trainer.max_epochs=2]
    seeds: [0]
    seconds: 0.1
    note: Every cell used WordNet's mammals, for two epochs.
