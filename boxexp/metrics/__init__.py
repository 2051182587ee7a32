"""Measures of a model's scores. Each declares its unit, and whether higher is better."""

from boxexp.metrics.classification import AUC, F1, Accuracy
from boxexp.metrics.metric import Metric, Predictions

__all__ = ["AUC", "F1", "Accuracy", "Metric", "Predictions"]
