"""Learning to tell new classes of images apart from a few examples (Yang et al. 2024, Table 2)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
