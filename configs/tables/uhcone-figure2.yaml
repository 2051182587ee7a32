title: "UHCone, Figure 2: test AUC on mammals by epoch, untuned"
source: Yang et al. 2024, Figure 2, which gives curves and no figures.
reproduces: true
data: wordnet-split
metric: test/auc
figure: curves
digits: 2
caveat: The split is our inference, as in Table 1.
protocol: >-
  That of Table 1 with the shallow encoder, but with the untuned recipe for all methods, so that they share their first 100
  epochs. The cone terms start at the dashed line. A curve is the mean over seeds and its band their range. The curves
  choose nothing: the figures in the table are of the epoch that validation chose.
overrides: [experiment=wordnet_uhcone, recipe=published, testing=always, schedule.validate_every=4]
seeds: [0, 1, 2, 3, 4]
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
  - says: UHCone ends above every other method.
    row: UHCone
    above: [Hyperbolic, HCone, GHCone]
    subject: Against its closest rival, it
rules:
  - {when: [objective=link], overrides: [schedule.settle_share=0.6]}  # so that every method chooses among the same epochs
  - {seconds: 1.5}
  - {when: [objective=ghcone], seconds: 5}
  - budgets: [smoke]
    overrides: [trainer.max_epochs=4, schedule.validate_every=1, data.min_batches=1]
    seeds: [0]
    seconds: 0.1
    note: Every cell used WordNet's mammals, for four epochs.
