"""From a path to bytes, which may be inside gzip, bzip2 or xz, and from bytes to text."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import unicodedata
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import chardet

from boxexp.errors import UserError, require

MAX_BYTES = 2_000_000_000
MAX_DEPTH = 500  # of elements or brackets, one inside another

# Offered the code pages of DOS and old Macs too, chardet takes English with curly quotes for one of those.
_CODE_PAGES = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
_CLEAR_LEAD = 0.025  # in chardet's confidence, over Windows' Western code page, which is by far the commonest
_FIX = "--encoding NAME (or data.encoding=NAME)"

SUFFIXES = (".gz", ".bz2", ".xz")
MAX_GROWTH = 200  # real hierarchies unpack to 3 to 50 times their size
ALWAYS_ALLOWED = 100_000_000  # bytes

_LIBRARIES = {rb"\x1f\x8b": gzip, rb"BZh[1-9](?:1AY&SY|\x17rE8P)": bz2, rb"\xfd7zXZ\x00": lzma}


class Remark(NamedTuple):
    """A warning about a file. Its advice names flags that only a hierarchy has, so other readers leave that out."""

    fact: str
    advice: str = ""

    def __str__(self) -> str:
        return f"{self.fact} {self.advice}".strip()


@dataclass(frozen=True)
class Text:
    path: Path
    content: str  # every line ends in "\n" alone
    encoding: str
    warnings: list[Remark] = field(default_factory=list)

    @cached_property
    def is_composed(self) -> bool:
        return unicodedata.is_normalized("NFC", self.content)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line that is not empty or is followed by another, with its number from 1."""
        return enumerate((match[1] for match in re.finditer(r"(?!\Z)(.*)\n?", self.content)), 1)


def read_bytes(path: Path) -> bytes:
    too_large = f"{path} is larger than {MAX_BYTES:,} bytes, which is the limit."
    data = bytearray()
    try:
        require(not path.is_dir(), f"{path} is a folder. Name a file in it.")
        require(path.stat().st_size <= MAX_BYTES, too_large)
        if path.is_file():
            return path.read_bytes()
        with path.open("rb") as pipe:  # whose size shows only as it is read
            while chunk := pipe.read(1 << 20):
                data += chunk
                require(len(data) <= MAX_BYTES, too_large)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror or error}.") from error
    return bytes(data)


def read_text(path: Path, encoding: str | None = None) -> Text:
    return decode(path, unpacked(path, read_bytes(path)), encoding)


def decode(path: Path, data: bytes, encoding: str | None = None) -> Text:
    """In the encoding given, or else in the one that chardet finds."""
    used = encoding or _detect(path, data)
    # Files joined end to end have a byte-order mark at each joint; DOS ends a file with Ctrl-Z.
    content = _decode_as(path, data, used).replace("\ufeff", "").removesuffix("\x1a")
    content = content.replace("\r\n", "\n").replace("\r", "\n")
    require(content and not content.isspace(), f"{path} is empty.")
    if (position := content.find("\0")) >= 0:
        line = content.count("\n", 0, position) + 1
        raise UserError(f"{path}, line {line}: there is a NUL character, which text cannot hold. Remove it.")
    warnings = []
    if encoding is None and not used.startswith("utf") and (accent := re.search(r"[^\0-\x7f]", content)):
        example = content[max(accent.start() - 10, 0) : accent.end() + 10]
        fact = f"The text is not UTF-8. It is read as {used}, as in {example!r}."
        warnings.append(Remark(fact, f"For another, pass {_FIX}."))
    return Text(path, content, used, warnings)


def _detect(path: Path, data: bytes) -> str:
    require(data, f"{path} is empty.")
    guess, *others = chardet.detect_all(data, max_bytes=len(data), encoding_era=_CODE_PAGES, ignore_threshold=True)
    if guess["encoding"] is None:
        raise UserError(
            f"{path} is a binary file ({guess['mime_type']}) of a kind that is not read. Unpack it if it is an "
            f"archive, or else save its table as .csv or .xlsx. If it is text, pass {_FIX}."
        )
    name = codecs.lookup(guess["encoding"]).name
    western = next((other["confidence"] for other in others if other["encoding"] == "Windows-1252"), 0.0)
    is_clear = guess["confidence"] - western >= _CLEAR_LEAD
    require(
        is_clear or data.decode(name, "replace") == data.decode("cp1252", "replace"),
        f"{path} is not UTF-8, and may be cp1252 or {name}. Save it as UTF-8. A hierarchy also takes {_FIX}.",
    )
    return "utf-8" if name in ("ascii", "utf-8-sig") else name


def _decode_as(path: Path, data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, line {line}: this is not {encoding} text. Pass {_FIX}.") from error
    except (LookupError, UnicodeError) as error:
        raise UserError(f"Cannot read {path} as {encoding!r}. Pass another {_FIX}.") from error


def unpacked(path: Path, data: bytes) -> bytes:
    """What the file holds, or `data` itself if it is not compressed."""
    library = next((library for sign, library in _LIBRARIES.items() if re.match(sign, data)), None)
    if library is None:
        return data
    limit = min(MAX_BYTES, max(MAX_GROWTH * len(data), ALWAYS_ALLOWED))
    try:
        with library.open(io.BytesIO(data)) as file:
            # Seeking keeps nothing, so a file is measured before it takes any memory.
            require(
                file.seek(limit + 1) <= limit,
                f"{path} unpacks to over {limit:,} bytes, the limit for its size. "
                f"Unpack it yourself if it holds at most {MAX_BYTES:,}.",
            )
            file.seek(0)
            return file.read()
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise UserError(f"{path} is a damaged or incomplete compressed file. Download or pack it again.") from error


def inner_suffix(path: Path) -> str:
    """'obo' for go.obo and for go.obo.gz."""
    return Path(path.stem if path.suffix.lower() in SUFFIXES else path.name).suffix.lower().removeprefix(".")
