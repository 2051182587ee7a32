"""From Hydra's overrides to a resolved config, and from that config to objects."""

from boxexp.config.instantiation import instantiate

__all__ = ["instantiate"]
