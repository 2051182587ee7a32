title: "Box paper, Figure 3: one box learns to lie in another"
metric: train/f1
figure: figure3.png
protocol: Two disjoint boxes in 15 dimensions, trained on the one edge Y in X (Chheda et al. 2021, section 3.1).
overrides: [experiment=toy_box]
seeds: [0]
rows:
  - {name: "Y in X, and not X in Y", overrides: []}
