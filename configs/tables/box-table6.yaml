title: "Box paper, Table 6: entailment on MNLI"
source: Chheda et al. 2021, Table 6.
data: mnli
metric: test/accuracy
also: [val/accuracy, test/accuracy_ci95]
published_on: {available: 392702}
protocol: Tested on dev matched. The epoch and threshold are chosen on training pairs held out by premise.
departures:
  - The premise's volume is the denominator, as in the authors' code, and one head serves both sentences.
  - The LSTM's head is linear, and its words start at random unless the row says otherwise.
  - Settings were tuned on the first LSTM row, and the other rows take them over.
overrides: ['data.split_seed=\${seed}']  # the test has a file of its own, so only the validation pairs differ
columns: {accuracy: []}
rows:
  - {name: RoBERTa, overrides: [experiment=mnli_roberta], published: "${published:mnli_lstm,roberta}"}
  - {name: LSTM, overrides: [experiment=mnli_lstm], published: "${published:mnli_lstm,lstm}"}
  - name: LSTM, MiniLM's input embeddings
    overrides: [experiment=mnli_lstm, encoder.vectors=sentence-transformers/all-MiniLM-L6-v2]
  - {name: "LSTM, hypothesis as denominator", overrides: [experiment=mnli_lstm, entailment.denominator=hypothesis]}
  - name: LSTM, classifier in place of boxes
    overrides: [experiment=mnli_lstm, geometry=euclidean, objective=classifier]
  - {name: Random, overrides: [experiment=mnli_lstm], metric: test/random_accuracy, published: [50]}
  - {name: Majority, overrides: [experiment=mnli_lstm], metric: test/majority_accuracy, published: [66]}
claims:
  - {says: Boxes from an LSTM beat both baselines., row: LSTM, above: [Random, Majority], subject: They}
  - {says: RoBERTa beats the LSTM., row: RoBERTa, above: [LSTM], subject: It}
rules:
  - {budgets: [laptop], seconds: 150}
  - budgets: [laptop]
    when: [experiment=mnli_roberta]
    overrides: [data.max_pairs=12000, data.validation_pairs=1200, data.batch_size=16, trainer.max_epochs=1,
                encoder.layers=8, encoder.frozen_layers=4, encoder.keep_dropout=false, encoder.lr_factor=0.1]
    seeds: [0]
    seconds: 1500
    note: RoBERTa was shortened to one pass over 12,000 pairs, through its lowest eight layers, four of them frozen.
  - {budgets: [paper], seconds: 700}
  - budgets: [paper]
    when: [experiment=mnli_roberta]
    overrides: [data.max_pairs=null, data.validation_pairs=5000, data.batch_size=32, trainer.max_epochs=3,
                encoder.layers=null, encoder.frozen_layers=0, encoder.keep_dropout=true, encoder.lr_factor=0.02]
    seconds: 400000
  - budgets: [smoke]
    overrides: [data.max_pairs=64, data.validation_pairs=64, trainer.max_epochs=1, encoder.max_length=8, dim=8]
    seeds: [0]
    seconds: 8
  - {budgets: [smoke], when: [experiment=mnli_roberta], overrides: [encoder.layers=1, encoder.frozen_layers=1], seconds: 40}
