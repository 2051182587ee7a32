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
  - index.md
  - For a researcher: [experiment-tutorial.md, training.md, sweeps.md, evaluation.md, reproduce.md, extending.md, python.md]
  - For the keeper of a taxonomy: [embedding.md, placement-tutorial.md, placement.md, classification-tutorial.md, classification.md]
  - Reference: [files.md, components.md, config.md, api.md]
  - How it works: [results.md, boxes.md, speed.md, architecture.md]
