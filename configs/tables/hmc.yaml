title: "Hierarchical multi-label classification: twelve sets of features"
source: C-HMCNN's figures are from the README of Giunchiglia and Lukasiewicz 2020.
data: hmc
metric: test/auprc
reproduces: false
protocol: >-
  That of Giunchiglia and Lukasiewicz 2020, on the official splits. Every set has the same settings, which were chosen on
  the validation items of eisen_FUN, eisen_GO, seq_FUN, Enron and Diatoms. Each run chooses its epoch on validation items,
  and its final model learns from those too. That model is the mean of two networks, where C-HMCNN is one.
columns:
  cellcycle FUN: [data.benchmark=cellcycle_FUN]
  derisi FUN: [data.benchmark=derisi_FUN]
  eisen FUN: [data.benchmark=eisen_FUN]
  seq FUN: [data.benchmark=seq_FUN]
  cellcycle GO: [data.benchmark=cellcycle_GO]
  derisi GO: [data.benchmark=derisi_GO]
  eisen GO: [data.benchmark=eisen_GO]
  seq GO: [data.benchmark=seq_GO]
  Diatoms: [data.benchmark=Diatoms]
  Enron: [data.benchmark=Enron]
  ImCLEF07A: [data.benchmark=ImCLEF07A]
  ImCLEF07D: [data.benchmark=ImCLEF07D]
rows:
  - {name: C-HMCNN, published: "${published:hmc,classification}"}
  - {name: hmc, overrides: [experiment=hmc]}
  - {name: hmc_box, overrides: [experiment=hmc_box]}
claims:
  - {says: Boxes classify better than sigmoids., row: hmc_box, above: [hmc], subject: Boxes}
rules:
  - {seconds: 60}
  - budgets: [smoke]
    overrides: [data.benchmark=eisen_FUN, trainer.max_epochs=2]
    seeds: [0]
    seconds: 1
    note: Every cell used eisen_FUN, for two epochs.
