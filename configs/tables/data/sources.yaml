# The data that a table can name, each by its folder under --data. `key` is given that folder, and is data.path by
# default. Without --data, `download` runs once and the runs get `overrides`. With a `fallback`, they can do without.
wordnet-split:
  key: data.split_dir
  download:
    _target_: boxexp.tasks.graph.split_files.fetch_published
    part: noun
  overrides: [data.split_dir=published]
  fallback: Not the published split, but one drawn by the same rule
mnli:
  download:
    _target_: boxexp.tasks.entailment.splits.fetch_mnli
cub:
  download:
    _target_: boxexp.tasks.fewshot.splits.fetch_cub
placement:
  key: data.split_dir
  download:
    _target_: boxexp.tasks.placement.downloads.fetch_benchmarks
  overrides: [data.split_dir=published]
hmc:
  download:
    _target_: boxexp.tasks.classification.downloads.fetch_benchmarks
