"""The laws that each kind of component must keep. They hold for the built-in ones, and `boxexp check` applies them."""

from collections.abc import Iterator
from typing import Any

from boxexp.errors import require
from boxexp.experiments.contracts import boxes, models
from boxexp.experiments.contracts.frameworks import Framework
from boxexp.experiments.settings import Settings, build, without

GROUPS = (*boxes.LAWS, "encoder", "objective")


def _verdict(law: Any, *given: Any) -> tuple[str, str | None]:
    try:
        law(*given)
    except Exception as error:  # a user's code may fail in any way
        return law.__doc__, f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
    return law.__doc__, None


def check(group: str, settings: Settings, framework: Framework) -> Iterator[tuple[str, str | None]]:
    """Each law in words, with how the component chosen for `group` breaks it, or None if it does not."""
    require(group in GROUPS, f"There are contracts for {', '.join(GROUPS)}, but not for {group}.")
    node = settings[group]
    require("_target_" in node, f"That {group} names no class, so there is nothing to check.")
    if group in boxes.LAWS:
        part = build(group, without(node, "lazy"))
        yield from (_verdict(law, part, framework) for law in boxes.LAWS[group])
    elif group == "encoder":
        yield from (_verdict(law, *models.encoder_with_inputs(node)) for law in models.ENCODER_LAWS)
    else:
        for objective, geometry in models.objectives_on_geometries(node):
            for words, fault in (_verdict(law, objective, geometry) for law in models.OBJECTIVE_LAWS):
                yield f"{type(geometry).__name__}: {words}", fault
