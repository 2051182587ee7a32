"""Checks XML before a library parses it: entities may abbreviate, but not fetch or explode.

defusedxml refuses every entity or bounds none, and OWL files use them for their namespaces.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from boxexp.errors import UserError, require
from boxexp.io.text import Remark, Text, decode

MAX_ENTITY = 1000  # characters, once expanded
MAX_GROWTH = 10

_REFERENCE = re.compile(r"&([^\s&;#]+);")
_BUILT_IN = {"amp": 1, "lt": 1, "gt": 1, "quot": 1, "apos": 1}


@dataclass(frozen=True)
class Xml:
    """Bytes that are safe to parse."""

    path: Path
    data: bytes
    encoding: str
    root: str  # the outermost element, without its prefix
    warnings: list[Remark] = field(default_factory=list)


class _Guard:
    """A parser that builds nothing, and stops at a declaration that could do harm."""

    def __init__(self, path: Path, data: bytes) -> None:
        self.path, self.data, self.root, self.encoding = path, data, "", "utf-8"
        self.lengths: dict[str, int] = {}  # of each entity, expanded
        self.parser = parser = expat.ParserCreate()
        parser.XmlDeclHandler, parser.StartElementHandler = self._declaration, self._root
        parser.EntityDeclHandler, parser.AttlistDeclHandler = self._entity, self._attribute
        parser.EndDoctypeDeclHandler = self._check_growth

    def parse(self) -> None:
        self.parser.Parse(self.data, True)

    def _refuse(self, cause: str) -> None:
        raise UserError(f"{self.path}, line {self.parser.CurrentLineNumber}: {cause}. Save the file without it.")

    def _declaration(self, _version: str, encoding: str | None, _standalone: int) -> None:
        self.encoding = (encoding or self.encoding).lower()

    def _root(self, name: str, _attributes: object) -> None:
        self.root, self.parser.StartElementHandler = name.rpartition(":")[2], None

    def _entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None or is_parameter:
            self._refuse(f"the XML entity {name!r} is external or a parameter, and those are never read")
        self.lengths[name] = len(value or "") + self._expanded(value or "", MAX_ENTITY)
        if self.lengths[name] > MAX_ENTITY:
            self._refuse(f"the XML entity {name!r} expands to over {MAX_ENTITY:,} characters, which is the limit")

    def _attribute(self, _element: str, name: str, _type: str, default: str | None, _required: bool) -> None:
        if default is not None:
            self._refuse(f"a default for the XML attribute {name!r} is declared, which could expand without limit")

    def _expanded(self, text: str, unknown: int) -> int:
        lengths = (self.lengths.get(match[1], _BUILT_IN.get(match[1], unknown)) for match in _REFERENCE.finditer(text))
        return sum(lengths)

    def _check_growth(self) -> None:
        # Without its zeros, ASCII is the same in every encoding. Other names count as the longest entity.
        text = self.data.replace(b"\0", b"").decode("ascii", "replace") if self.lengths else ""
        text = re.sub(r"&(?![\w.:-]+;|#)", "&?;", text)
        require(
            self._expanded(text, max(self.lengths.values(), default=0)) <= MAX_GROWTH * len(self.data),
            f"{self.path}: its XML entities expand to over {MAX_GROWTH} times its size, which is the limit. "
            "Save the file without them.",
        )


def declares_entities(path: Path, data: bytes) -> bool:
    guard = _Guard(path, data)
    with suppress(expat.ExpatError):  # a workbook also holds pictures
        guard.parse()
    return bool(guard.lengths)


def xml_as_saved(path: Path, data: bytes) -> Xml | None:
    """None unless the bytes are sound XML in the encoding that they declare."""
    guard = _Guard(path, data)
    try:
        guard.parse()
    except UserError:
        raise
    except expat.ExpatError:
        return None
    except (ValueError, LookupError):  # expat lacks Shift JIS and the other multi-byte encodings
        return xml_of(decode(path, data, guard.encoding))
    return Xml(path, data, guard.encoding, guard.root)


def xml_of(text: Text) -> Xml:
    """For an encoding that overrides the declared one: the document as UTF-8, without its declaration."""
    guard = _Guard(text.path, re.sub(r"\A(\s*)<\?xml\s[^>]*>", r"\1", text.content).encode())
    try:
        guard.parse()
    except expat.ExpatError as error:
        if guard.root.lower() != "html" and not re.match(r"(?i)\s*<!doctype html", text.content):
            cause = expat.ErrorString(error.code)
            raise UserError(f"{text.path}, line {error.lineno}: not valid XML ({cause}). Correct it there.") from error
        guard.root = "html"
    return Xml(text.path, guard.data, text.encoding, guard.root, text.warnings)
