from .embeddings.exact_run import embed as embed
from .runs.storage import load as load
from .tasks.classification.estimator import HierarchicalClassifier as HierarchicalClassifier
from .training.api import build as build
from .training.api import train as train

__version__: str
