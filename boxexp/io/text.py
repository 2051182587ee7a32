"""From a path to bytes, and from bytes to text."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from boxexp.errors import UserError, require

MAX_BYTES = 2_000_000_000

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_PACKED = (b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"PK\x03\x04")
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding=["'](?!(?i:utf))([\w-]+)""")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_FIX = "--encoding NAME (or data.encoding=NAME)"


@dataclass(frozen=True)
class Text:
    path: Path
    content: str  # every line ends in "\n" alone
    encoding: str
    warnings: list[str] = field(default_factory=list)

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
    return decode(path, read_bytes(path), encoding)


def decode(path: Path, data: bytes, encoding: str | None = None) -> Text:
    """Tries the encoding given, or the one that the bytes show, or UTF-8 and then cp1252."""
    require(not data.startswith(_PACKED), f"{path} is compressed. Unpack it first.")
    require(not data.startswith(_OLD_EXCEL), f"{path} is an old or locked workbook. Save it as plain .xlsx.")
    binary = f"{path} is a binary file, not text. If it is text, pass {_FIX}."
    encoding, warnings = encoding or _wide_encoding(data), []
    require(encoding or not _is_binary(data[:4096].decode("latin-1")), binary)
    if encoding is None:
        try:
            content, encoding = data.decode("utf-8"), "utf-8"
        except UnicodeDecodeError as error:
            declared = _DECLARED.match(data)
            encoding = declared[1].decode() if declared else "cp1252"
            content = _decode_as(path, data, encoding)
            if not declared:
                line = data.count(b"\n", 0, error.start) + 1
                warnings.append(f"Line {line} is not UTF-8, so cp1252 is assumed. For another, pass {_FIX}.")
    else:
        content = _decode_as(path, data, encoding)

    # Files joined end to end have a byte-order mark at each joint; DOS ends a file with Ctrl-Z.
    content = content.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    require(content and not content.isspace(), f"{path} is empty.")
    require(not _is_binary(content[:4096]), binary)
    if (position := content.find("\0")) >= 0:
        line = content.count("\n", 0, position) + 1
        raise UserError(f"{path}, line {line}: there is a NUL character, which text cannot hold. Remove it.")
    return Text(path, content, encoding, warnings)


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero in every other byte.
    even, odd = data[:512:2], data[1:512:2]
    for encoding, high, low in ("utf-16-le", odd, even), ("utf-16-be", even, odd):
        if high.count(0) > len(high) / 2 and 0 not in low:
            return encoding
    return None


def _is_binary(start: str) -> bool:
    return len(_CONTROL.findall(start)) > 1 + len(start) / 50


def _decode_as(path: Path, data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, line {line}: this is not {encoding} text. Pass {_FIX}.") from error
    except (LookupError, UnicodeError) as error:
        raise UserError(f"Cannot read {path} as {encoding!r}. Pass another {_FIX}.") from error
