# Validation data chooses the source. If nothing is held out, the first is used.
defaults:
  - norms

sources: [norms, peeling, degree]
