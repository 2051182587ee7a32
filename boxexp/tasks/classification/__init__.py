"""Classifying items, given as features or as text, into a hierarchy of labels."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
