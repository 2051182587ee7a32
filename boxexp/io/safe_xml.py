"""Checks XML before a library parses it: entities may abbreviate, but not fetch or explode."""

import re
from contextlib import suppress
from pathlib import Path
from xml.parsers import expat

from boxexp.errors import UserError, require
from boxexp.io.text import Text

MAX_ENTITY = 1000  # characters, once expanded
MAX_GROWTH = 10

_REFERENCE = re.compile(r"&([^\s&;#]+);")
_BUILT_IN = {"amp": 1, "lt": 1, "gt": 1, "quot": 1, "apos": 1}


class _RootReached(Exception):
    pass


def declared_entities(path: Path, xml: bytes) -> dict[str, int]:
    """The expanded length of each entity. Parses only as far as the root element."""
    lengths: dict[str, int] = {}
    parser = expat.ParserCreate()

    def refuse(cause: str) -> None:
        raise UserError(f"{path}, line {parser.CurrentLineNumber}: {cause}. Save the file without it.")

    def entity(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None or is_parameter:
            return refuse(f"the XML entity {name!r} is external or a parameter, and those are never read")
        inner = (lengths.get(key, _BUILT_IN.get(key, MAX_ENTITY)) for key in _REFERENCE.findall(value))
        lengths[name] = len(value) + sum(inner)
        if lengths[name] > MAX_ENTITY:
            refuse(f"the XML entity {name!r} expands to over {MAX_ENTITY:,} characters, which is the limit")
        return None

    def attribute(_element: str, name: str, _type: str, default: str | None, _required: bool) -> None:
        if default is not None:
            refuse(f"a default for the XML attribute {name!r} is declared, which could expand without limit")

    def root(*_: object) -> None:
        raise _RootReached

    parser.EntityDeclHandler, parser.AttlistDeclHandler, parser.StartElementHandler = entity, attribute, root
    with suppress(_RootReached, expat.ExpatError):  # the library that parses it reports bad syntax
        parser.Parse(xml, True)
    return lengths


def safe_xml(text: Text) -> bytes:
    """The document as UTF-8, without its declaration, which may name another encoding."""
    xml = re.sub(r"\A(\s*)<\?xml\s[^>]*>", r"\1", text.content).encode()
    if lengths := declared_entities(text.path, xml):
        expanded = sum(lengths.get(match[1], 0) for match in _REFERENCE.finditer(text.content))
        require(
            expanded <= MAX_GROWTH * len(xml),
            f"{text.path}: its XML entities expand to over {MAX_GROWTH} times its size, which is the limit. "
            "Save the file without them.",
        )
    return xml
