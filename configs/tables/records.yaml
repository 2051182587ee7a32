title: "Records: WordNet at ten parameters a node"
source: >-
  For boxes, Chheda et al. 2021. For cones and order embeddings, Ganea et al. 2018, and for disks Suzuki et al. 2019,
  all as others quote them. The best published are those of
  Dasgupta et al. 2020 at 0%, as others quote it; Chheda et al. 2021 at 10%; and Yu et al. 2024 at 25% and 50%.
data: wordnet-split
metric: test/f1
reproduces: false
tolerates:
  "Not the published file: train_50percent.": The training edges at 50% are a new draw, and not the published file.
also: [test/map, test/mean_rank, test/sibling_f1, test/ancestors_f1, test/all_pairs_f1]
protocol: >-
  The columns give the share of the indirect edges that training sees. Each learned cell started from its experiment's
  settings, and was tuned in seven trials on the published validation pairs, at a seed that is not reported.
  Only the learned rows compare with published figures, since every test edge follows from the training edges.
  Ranks and lists are of a fixed sample of children, and all-pairs F1 is estimated from a sample where there is training.
  Most of the cones' epochs use the link loss.
columns:
  0%: [data.closure_percent=0]
  10%: [data.closure_percent=10]
  25%: [data.closure_percent=25]
  50%: [data.closure_percent=50]
rows:
  - {name: Best published, published: [62.6, 90.3, 95.7, 97.0]}
  - {name: "Learned: boxes, dim 5", overrides: [experiment=wordnet_box_best], published: "${published:wordnet_box,volume}"}
  - {name: "Learned: quick boxes, dim 5", overrides: [experiment=wordnet_box]}
  - {name: "Learned: cones, dim 10", overrides: [experiment=wordnet_hcone], published: "${published:wordnet_hcone,hcone}"}
  - {name: "Learned: order, dim 10", overrides: [experiment=wordnet_order], published: "${published:wordnet_order,order}"}
  - {name: "Learned: disks, dim 9", overrides: [experiment=wordnet_disk], published: "${published:wordnet_disk,disk}"}
  - {name: "Structure-aware: graph search", block: aware, overrides: [experiment=wordnet_reachability]}
  - {name: "Structure-aware: embed --dim 5", block: aware, overrides: [experiment=wordnet_exact]}
  - name: "Structure-aware: trained from those"
    block: aware
    overrides: [experiment=wordnet_box_best, start_from=exact, trainer.max_epochs=20]
claims:
  - {says: Boxes beat cones of the same size., row: "Learned: boxes, dim 5", above: ["Learned: cones, dim 10"], subject: Boxes}
tune:
  - {when: [experiment=wordnet_box_best], choose: &rate ["", optimizer.lr*0.5, optimizer.lr*2]}
  - {when: [experiment=wordnet_box_best], choose: &negatives ["", objective.negative_weight*0.5, objective.negative_weight*2]}
  - {when: [experiment=wordnet_box_best], choose: &size ["", regularizer.weight*0.5, regularizer.weight*2]}
  - {when: [experiment=wordnet_box], choose: *rate}
  - {when: [experiment=wordnet_box], choose: *negatives}
  - {when: [experiment=wordnet_box], choose: *size}
  - {when: [experiment=wordnet_hcone], choose: *rate}
  - {when: [experiment=wordnet_hcone], choose: ["", link.negative_weight*0.5, link.negative_weight*2]}
  - {when: [experiment=wordnet_hcone], choose: ["", link.radius*0.5, link.radius*2]}
  - {when: [experiment=wordnet_order], choose: *rate}
  - {when: [experiment=wordnet_order], choose: *negatives}
  - {when: [experiment=wordnet_order], choose: &margin ["", objective.margin*0.5, objective.margin*2]}
  - {when: [experiment=wordnet_disk], choose: *rate}
  - {when: [experiment=wordnet_disk], choose: *negatives}
  - {when: [experiment=wordnet_disk], choose: *margin}
rules:
  - {seconds: 35}
  - {when: [experiment=wordnet_box], seconds: 8}
  - {when: [experiment=wordnet_reachability], seeds: [0], seconds: 1}
  - {when: [experiment=wordnet_exact], seconds: 4}
  - {when: [start_from=exact], seconds: 9}
  - {budgets: [laptop], when: [experiment=wordnet_exact], seeds: [0]}
  - {budgets: [laptop], when: [start_from=exact], seeds: [0]}
  - budgets: [smoke]
    overrides: [data.subtree=mammal]
    seeds: [0]
    seconds: 0.1
    note: Every cell used WordNet's mammals, for two epochs.
  - {budgets: [smoke], when: [experiment=wordnet_box], overrides: [trainer.max_epochs=2]}
  - {budgets: [smoke], when: [experiment=wordnet_box_best], overrides: [trainer.max_epochs=2]}
  - {budgets: [smoke], when: [experiment=wordnet_hcone], overrides: [trainer.max_epochs=2]}
  - {budgets: [smoke], when: [experiment=wordnet_order], overrides: [trainer.max_epochs=2]}
  - {budgets: [smoke], when: [experiment=wordnet_disk], overrides: [trainer.max_epochs=2]}
