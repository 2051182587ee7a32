title: "UHCone, Figure 2: test AUC on mammals, by epoch"
metric: test/auc
figure: curves
digits: 2
protocol: >-
  The shallow encoder, with one set of settings for all methods. The cone terms start at the dashed line. A curve is
  the mean over seeds and its band their range. The curves are for display and choose nothing: the figures in the table
  are of the epoch that validation chose.
overrides: [experiment=wordnet_uhcone, testing=always, trainer.max_epochs=200, schedule.validate_every=4]
columns:
  dim 2: [dim=2]
  dim 5: [dim=5]
  dim 10: [dim=10]
rows:
  - {name: Hyperbolic, overrides: [objective=link]}
  - {name: HCone, overrides: [objective=hcone]}
  - {name: GHCone, overrides: [objective=ghcone]}
  - {name: UHCone, overrides: [objective=uhcone]}
claims:
  - {says: UHCone ends above every other method., row: UHCone, above: [Hyperbolic, HCone, GHCone]}
rules:
  - {seconds: 3}
  - {when: [objective=ghcone], seconds: 16}
  - {budgets: [laptop], seeds: [0, 1]}
  - {budgets: [paper], seeds: [0, 1, 2, 3, 4]}
  - budgets: [smoke]
    overrides: [trainer.max_epochs=4, schedule.validate_every=1, data.min_batches=1]
    seeds: [0]
    seconds: 0.1
