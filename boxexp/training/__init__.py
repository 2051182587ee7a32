"""One run under a Lightning Trainer, and the base classes of a task."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
