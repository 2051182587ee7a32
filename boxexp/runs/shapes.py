"""Checking that stored JSON or YAML has the keys that its readers use."""

from typing import Any

NUMBER = int | float


def require_shape(content: Any, shape: Any, name: str = "its content") -> None:
    """`shape` is a type, or the shape of each key. A key that ends in ? may be missing, and * stands for every key."""
    if not isinstance(content, dict if isinstance(shape, dict) else shape):
        raise TypeError(f"{name} is missing or of another type")
    for key, inner in shape.items() if isinstance(shape, dict) else ():
        for found in content if key == "*" else [key.removesuffix("?")]:
            if found in content or not key.endswith("?"):
                require_shape(content.get(found), inner, repr(found))
