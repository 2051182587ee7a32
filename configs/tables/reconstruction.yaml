title: "Reconstruction: holding the whole of WordNet's closure"
source: >-
  Nickel and Kiela 2018, Table 2, for nouns, and their paper of 2017 for mammals. Their graphs keep the root, which ours
  leave out.
metric: train/map
also: [train/mean_rank, train/ancestors_f1]
protocol: >-
  A model gets the whole closure from a random start, and nothing is held out. Settings were tuned on the same graph at
  another seed, and Lorentz points on nouns have settings of their own. On nouns the metrics are of a fixed sample of
  2,009 children.
departures:
  - Our Lorentz points are trained by Adam on their coordinates of space, where the paper has Riemannian SGD.
columns:
  Mammals: [data.subtree=mammal]
  Nouns: [data.subtree=null]
rows:
  - {name: "Poincaré, dim 5", published: [92.7, 82.8]}
  - {name: "Lorentz, dim 10", published: [null, 92.8]}
  - {name: "Lorentz, dim 5", overrides: [experiment=wordnet_lorentz]}
  - {name: "Boxes, dim 5", overrides: [experiment=wordnet_reconstruction]}
  - {name: "Boxes, dim 5, without mining", overrides: [experiment=wordnet_reconstruction, mining=none]}
claims:
  - {says: Mined negatives raise MAP., row: "Boxes, dim 5", above: ["Boxes, dim 5, without mining"], subject: They}
rules:
  - {seconds: 10}
  - {when: [data.subtree=null], seconds: 150}
  - when: [data.subtree=null, experiment=wordnet_lorentz]
    overrides: [data.batch_size=20000, objective.temperature=0.6, optimizer.lr=24, "optimizer.betas=[0,0.9]",
                schedule.ramp_share=0.8, schedule.decay_share=0.2, trainer.max_epochs=50]
    seconds: 360
  - budgets: [smoke]
    overrides: [data.subtree=mammal, trainer.max_epochs=2]
    seeds: [0]
    seconds: 0.1
    note: Every cell used WordNet's mammals, for two epochs.
