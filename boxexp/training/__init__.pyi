from .callbacks import EarlyStopping as EarlyStopping
from .optimizers import LazyAdam as LazyAdam
from .schedule import Schedule as Schedule
