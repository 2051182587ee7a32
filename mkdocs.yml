site_name: boxexp
site_dir: outputs/site
strict: true
theme: {name: readthedocs, highlightjs: false}
validation: {omitted_files: warn, anchors: warn, unrecognized_links: warn}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options: {members: false, heading_level: 3, show_root_heading: true, show_root_full_path: false, show_source: false,
                    show_bases: false, merge_init_into_class: true, separate_signature: true, docstring_style: null}
nav:
  - Tutorials: [index.md, concepts.md, experiment-tutorial.md, tutorial.md, placement-tutorial.md, classification-tutorial.md]
  - How-to guides: [training.md, python.md, sweeps.md, clusters.md, evaluation.md, reproduce.md, extending.md, library.md,
                    runs.md, plots.md, placement.md, versions.md, classification.md, sentences.md, images.md, migrating.md]
  - Reference: [components.md, config.md, api.md, files.md, departures.md, architecture.md]
  - Results: [results.md, boxes.md, uhcone.md, placement-results.md, speed.md]
