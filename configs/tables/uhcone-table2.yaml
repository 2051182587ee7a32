title: "UHCone, Table 2: few-shot birds"
source: Yang et al. 2024, Table 2. It quotes every row but its last two from Khrulkov et al. 2020.
data: cub
metric: test/accuracy
also: [test/accuracy_ci95, train/norm_spread, train/cone_share]
digits: 2
protocol: Every method is tested on the same episodes, and its epoch is chosen on the validation classes.
columns:
  5-way 1-shot: [data.shots=1]
  5-way 5-shot: [data.shots=5]
rows:
  - {name: MatchingNet (Vinyals et al. 2016), published: [61.16, 72.86]}
  - {name: MAML (Finn et al. 2017), published: [55.92, 72.09]}
  - {name: MACO (Hilliard et al. 2018), published: [60.76, 74.96]}
  - {name: RelationNet (Sung et al. 2018), published: [62.45, 76.11]}
  - {name: Baseline++ (Chen et al. 2019), published: [60.53, 79.34]}
  - {name: DN4-DA (Li et al. 2019), published: [53.15, 81.90]}
  - {name: Hyperbolic ProtoNet (Khrulkov et al. 2020), published: [64.02, 82.53]}
  - {name: ProtoNet, overrides: [experiment=cub_protonet], published: "${published:cub_protonet,euclidean,prototype}"}
  - {name: "ProtoNet, fixed radius", overrides: [experiment=cub_protonet, encoder.radius=1]}
  - {name: Hyperbolic ProtoNet, overrides: [experiment=cub_hyperbolic], published: "${published:cub_protonet,poincare,prototype}"}
  - {name: UHCone, overrides: [experiment=cub_uhcone], published: "${published:cub_protonet,poincare,uhcone}"}
  - {name: UHCone less hyperbolic, gain: [UHCone, Hyperbolic ProtoNet], published: [0.59, 0.67]}
claims:
  - {says: UHCone improves hyperbolic ProtoNet., row: UHCone, above: [Hyperbolic ProtoNet]}
  - {says: Hyperbolic ProtoNet beats the Euclidean one., row: Hyperbolic ProtoNet, above: [ProtoNet]}
rules:
  - budgets: [laptop]
    seeds: [0]
    seconds: 520
    note: These runs had the experiments' defaults, with 2,400 small training episodes where the paper has 20,000, and scaled features.
  - {budgets: [paper], overrides: [recipe=published], seconds: 40000}
  - budgets: [smoke]
    overrides: [trainer.max_epochs=2, episodes.per_epoch=2, episodes.validation=10, episodes.test=100, episodes.size=16,
                episodes.train_size=16, dim=16, data.classes=50]
    seeds: [0]
    seconds: 1
