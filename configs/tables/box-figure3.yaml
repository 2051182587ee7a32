title: "Box paper, Figure 3: one box learns to lie in another"
metric: train/f1
figure: figure3.png
protocol: Two disjoint boxes in 15 dimensions, trained on the one edge Y in X (Chheda et al. 2021, section 3.1).
overrides: [experiment=toy_box]
reproduces: true
rows:
  - {name: "Y in X, and not X in Y", overrides: []}
claims:
  - {says: A box can learn to lie in another., row: "Y in X, and not X in Y", exceeds: 99, subject: "Against an F1 of 99, it"}
