from .instantiation import instantiate as instantiate
