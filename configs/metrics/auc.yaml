# Adds val/auc and test/auc to a run that would not report them.
auc:
  _target_: boxexp.metrics.AUC
