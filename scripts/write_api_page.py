"""Writes docs/api.md from the docstrings, so that the two cannot differ."""

import inspect
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
INTRODUCTION = """# Python API

This page lists the public Python names, which keep working in later releases. [Your own idea](extending.md) describes
the members of the base classes. The page is generated from the docstrings by `python -m scripts.write_api_page`.
"""
PACKAGES = """box box.keras hyperbolic geometries objectives encoders metrics tasks tasks.graph tasks.entailment
    tasks.fewshot tasks.placement training config arrays"""

# What the manual names is public for good, so members are listed here one by one.
MEMBERS = {
    "boxexp.box.tensors.BoxTensor": "from_zZ from_vector z Z zZ centre sides theta box_shape box_reshape broadcast",
    "boxexp.box.keras.BoxEmbedding": "all_boxes",
    "boxexp.hyperbolic.ball.PoincareBall": "radius add distance norm expmap0 logmap0 expmap logmap project midpoint",
    "boxexp.hyperbolic.cones.EntailmentCones": "aperture angle slack energy",
    "boxexp.tasks.graph.model.GraphModel": """score holds parents children siblings common ancestors descendants both
        nearest names labels embeddings of""",
    "boxexp.tasks.entailment.model.SentenceModel": "score holds embed",
    "boxexp.tasks.fewshot.model.ImageModel": "embed classify",
    "boxexp.tasks.placement.model.PlacementModel": "place place_all audit label",
}
UNLISTED = {"self", "url", "checksum"}  # the last two are for tests of the downloads
NOT_CONSTRUCTED = {"GraphModel", "SentenceModel", "ImageModel", "PlacementModel"}


def _shown(parameter: inspect.Parameter) -> inspect.Parameter:
    """With no annotation, and with `...` for a default that is an object."""
    plain = isinstance(parameter.default, type | str | int | float | tuple | None)
    return parameter.replace(annotation=parameter.empty, default=parameter.default if plain else ...)


def _call(name: str, thing: Any) -> str:
    if isinstance(thing, property):
        return name
    given = inspect.signature(thing).parameters.values()
    signature = str(inspect.Signature([_shown(one) for one in given if one.name not in UNLISTED]))
    signature = signature.replace("Ellipsis", "...").replace("(*args, **kwargs)", "()")
    return name + re.sub(r"<class '[\w.]*\.(\w+)'>", r"\1", signature)


def _text(thing: Any) -> str:
    if not thing.__doc__ or thing.__doc__.startswith(f"{getattr(thing, '__name__', '')}("):  # a dataclass invents one
        raise ValueError(f"{thing} is public, so it needs a docstring.")
    return inspect.cleandoc(thing.__doc__)


def _entry(thing: Any) -> Iterator[str]:
    yield f"### {thing.__name__}"
    if thing.__name__ not in NOT_CONSTRUCTED:
        yield f"    {_call(thing.__name__, thing)}"
    yield _text(thing)
    names = MEMBERS.get(f"{thing.__module__}.{thing.__name__}", "").split()
    if members := {name: getattr(thing, name) for name in names}:
        yield "\n".join(f"- `{_call(name, one)}`: {' '.join(_text(one).split())}" for name, one in members.items())


def page() -> str:
    parts, shown = [INTRODUCTION.strip()], set()
    for package in map(import_module, ["boxexp", *(f"boxexp.{name}" for name in PACKAGES.split())]):
        parts += f"## {package.__name__}", _text(package)
        for name in package.__all__:
            if (thing := getattr(package, name)).__name__ == name:  # and not an alias
                parts += _entry(thing)
                shown.add(f"{thing.__module__}.{name}")
    parts.append("## Other models that load returns")
    for home, _, name in (path.rpartition(".") for path in MEMBERS if path not in shown):
        parts += _entry(getattr(import_module(home), name))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
