title: "Placement: the parent of a new term, from its name and definition"
source: >-
  TacoPrompt is by Xu et al. 2023, TEMP by Liu et al. 2021 and QEN by Wang et al. 2022. They are not run here. Their rows
  score the predictions that the FoodTaxo repository released of its reruns, and ignore the child that they also predict.
data: placement
metric: test/hits1
also: [test/hits10, test/name_alone_hits1, test/sure_share, test/sure_hits1]
protocol: >-
  The splits are FoodTaxo's, so a seed changes only training. Settings, epochs and each baseline's variant are chosen on the
  validation terms. The pretrained encoders may have read WordNet and MeSH.
overrides: [experiment=wordnet_placement]
columns:
  Food: [data.subtree=semeval_food]
  MeSH: [data.subtree=mesh]
  Verbs: [data.subtree=semeval_verb]
rows:
  - {name: Ranker with boxes, overrides: []}
  - {name: Ranker alone, overrides: [placement.scorer=ranker]}
  - {name: What boxes add, gain: [Ranker with boxes, Ranker alone]}
  - {name: Boxes alone, overrides: [placement.scorer=geometry, optimizer.lr=0.004]}
  - {name: Cones alone, overrides: [placement.scorer=geometry, geometry=poincare, objective=hcone, optimizer.lr=0.001]}
  - {name: String match, overrides: [], metric: test/string_hits1}
  - {name: Nearest by cosine, overrides: [], metric: test/cosine_hits1}
  - {name: Neighbours' vote, overrides: [], metric: test/vote_hits1}
  - {name: TacoPrompt's predictions, overrides: [], metric: test/tacoprompt_hits1}
  - {name: TEMP's predictions, overrides: [], metric: test/temp_hits1}
  - {name: QEN's predictions, overrides: [], metric: test/qen_hits1}
claims:
  - {says: The ranker places better than TacoPrompt., row: Ranker with boxes, above: [TacoPrompt's predictions], subject: It}
rules:
  - {seconds: 80}
  - {when: [data.subtree=semeval_food], seconds: 20}
  - {when: [placement.scorer=geometry], overrides: [schedule.validate_every=4]}
  - {budgets: [laptop], when: [placement.scorer=geometry], seeds: [0]}
  - budgets: [smoke]
    overrides: [data.subtree=semeval_food, data.max_terms=100, encoder.layers=1, trainer.max_epochs=1]
    seeds: [0]
    seconds: 10
    note: Every cell used Food, with 100 training terms and one layer of the encoder.
