"""The laws that each kind of component must keep. They hold for the built-in ones, and `boxexp check` applies them."""

from collections.abc import Iterator
from typing import Any

from boxexp.checks import box_laws, geometry_laws, module_laws
from boxexp.checks.frameworks import Framework
from boxexp.config.instantiation import instantiate
from boxexp.config.settings import Config, without
from boxexp.errors import UserError, require
from boxexp.geometries import Geometry
from boxexp.geometries.learned import in_numpy

GROUPS = (*box_laws.LAWS, "geometry", "encoder", "objective")


def _verdict(law: Any, *given: Any) -> tuple[str, str | None]:
    try:
        law(*given)
    except Exception as error:  # a user's code may fail in any way
        kind = "" if isinstance(error, UserError) else f"{type(error).__name__}: "
        return law.__doc__, kind + " ".join(str(error).split())[:300]
    return law.__doc__, None


def check(group: str, config: Config, framework: Framework) -> Iterator[tuple[str, str | None]]:
    """Each law in words, with how the component chosen for `group` breaks it, or None if it does not."""
    require(group in GROUPS, f"There are contracts for {', '.join(GROUPS)}, but not for {group}.")
    node = config[group]
    require("_target_" in node, f"That {group} names no class, so there is nothing to check.")
    if group in box_laws.LAWS:
        part = instantiate({group: without(node, "lazy")}, group)
        yield from (_verdict(law, part, framework) for law in box_laws.LAWS[group])
    elif group == "geometry":
        geometry = instantiate(config, group)
        require(isinstance(geometry, Geometry), "A geometry subclasses boxexp.geometries.Geometry.")
        for law in geometry_laws.LAWS:
            yield _verdict(law, geometry if law in geometry_laws.IN_BOTH_FRAMEWORKS else in_numpy(geometry))
    elif group == "encoder":
        yield from (_verdict(law, *module_laws.encoder_with_inputs(config)) for law in module_laws.ENCODER_LAWS)
    else:
        for objective, geometry in module_laws.objectives_on_geometries(config):
            for words, fault in (_verdict(law, objective, geometry) for law in module_laws.OBJECTIVE_LAWS):
                yield f"{type(geometry).__name__}: {words}", fault
