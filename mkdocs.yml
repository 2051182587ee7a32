site_name: boxexp
site_dir: outputs/site
strict: true
theme: {name: readthedocs, highlightjs: false}
validation: {omitted_files: warn, anchors: warn, unrecognized_links: warn}
nav:
  - Start: [index.md, concepts.md, tutorial.md, placement-tutorial.md, migrating.md]
  - Use: [training.md, python.md, evaluation.md, components.md, files.md, runs.md, plots.md, placement.md, sentences.md, images.md, sweeps.md, clusters.md, extending.md]
  - Results: [reproduce.md, results.md, boxes.md, uhcone.md, departures.md]
  - Reference: [config.md, library.md, architecture.md]
