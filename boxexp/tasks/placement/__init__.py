"""Placing a new term in a taxonomy from its text, and finding the edges that look wrong."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
