defaults:
  - box
