"""From Hydra's overrides to a resolved config, and from that config to objects."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
