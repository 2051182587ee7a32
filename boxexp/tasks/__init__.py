"""The built-in tasks, one to a folder, and the classes from which to write another."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
