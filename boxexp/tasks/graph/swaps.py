"""What a part of a box model brings when it replaces an experiment's own: a scale, a start and a rate.

A setting that the user gave always stays.
"""

from typing import Any

from omegaconf import OmegaConf

from boxexp.config.instantiation import target
from boxexp.config.settings import Config, is_under, set_key
from boxexp.geometries import Boxes

_TEMPERATURES = ("volume.volume_temperature", "intersection.intersection_temperature")
_SGD = {"rate_per_pair": True, "optimizer.lr": 0.04}
_TEXT = {"optimizer.lr": 3e-3}  # a network's, where a table of vectors bears far more
_SOFTMAX = {"objective.anchor": 0.0, "objective.temperature": 0.3}


def suit_swapped_parts(config: Config, given: list[str]) -> None:
    def is_swapped(group: str, *names: str) -> bool:
        return group in given and str(config[group].get("_target_")).rpartition(".")[2] in names

    def suggest(settings: dict[str, Any]) -> None:
        for key, value in settings.items():
            if key not in given:
                set_key(config, key, value)

    if is_swapped("encoder", "LSTMEncoder", "FrozenEncoder", "TransformerEncoder"):
        suggest(_TEXT)
    if not (isinstance(kind := target(config, "geometry"), type) and issubclass(kind, Boxes)):
        return
    has_sgd = is_swapped("optimizer", "SGD")
    if has_sgd and "optimizer.lr" not in given:
        suggest(_SGD)
    if is_swapped("objective", "Softmax"):
        suggest(_SOFTMAX)
    if "parameterization" in given:
        suggest(_rescaled(config, given, has_sgd))


def _rescaled(config: Config, given: list[str], has_sgd: bool) -> dict[str, float]:
    """Containment is the same at any scale, so the experiment's lengths shrink together into a bounded space."""
    boxes, settings = target(config, "parameterization"), OmegaConf.create(config)
    unit, origin, speed = (getattr(boxes, name, usual) for name, usual in (("unit", 1), ("origin", 0), ("speed", 1)))
    if (unit, origin, speed) == (1, 0, 1):
        return {}
    changes = dict.fromkeys(_TEMPERATURES, (unit, 0)) | {"optimizer.lr": ((unit / speed) ** (1 + has_sgd), 0)}
    if not any(is_under(key, "initializer") for key in given):
        changes |= {f"initializer.{name}": (unit, origin) for name in ("minimum", "maximum")}
        changes |= {f"initializer.{name}": (unit, 0) for name in ("delta_min", "delta_max")}
    values = {key: OmegaConf.select(settings, key) for key in changes}
    numbers = {key: value for key, value in values.items() if isinstance(value, int | float)}
    return {key: float(f"{changes[key][0] * value + changes[key][1]:.6g}") for key, value in numbers.items()}
