"""From a path to bytes, and from bytes to text."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from charset_normalizer import from_bytes

from boxexp.errors import UserError, require
from boxexp.io.compressed import unpack

MAX_BYTES = 2_000_000_000

# Where several fit, the lowest rank wins: a short file in any encoding can pass for Chinese in unmarked UTF-16.
_RANKS = {"utf_8": 0, "utf_16": 0, "utf_32": 0, "cp1252": 1, "utf_16_le": 2, "utf_16_be": 2}
_NOT_TEXT = {
    rb"(?s).{257}ustar[\0 ]": "a tar archive. Unpack it, and name a file in it",
    rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|PK\x03\x04": "compressed. Unpack it first",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard. Unpack it first",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive. Unpack it first",
    rb"\xd0\xcf\x11\xe0": "an old or locked workbook. Save it as plain .xlsx",
    rb"SQLite format 3\0": "an SQLite database. Export the table as .csv",
    rb"ARROW1\0": "an Arrow or Feather file. Save it as .parquet or .csv",
    rb"\x89HDF|\x93NUMPY": "an HDF5 or NumPy file. Save it as .parquet or .csv",
    rb"\x80[\x02-\x05]": "a pickle, which is never opened. Save it as .csv",
    rb"%PDF-\d": "a PDF. Save its table as .csv",
}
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


def unpacked(path: Path, data: bytes) -> bytes:
    """A compressed file has the same limit as any other."""
    return unpack(path, data, MAX_BYTES)


def read_text(path: Path, encoding: str | None = None) -> Text:
    return decode(path, unpacked(path, read_bytes(path)), encoding)


def decode(path: Path, data: bytes, encoding: str | None = None) -> Text:
    """In the encoding given, or else in UTF-8, UTF-16, UTF-32 or cp1252."""
    for sign, what in _NOT_TEXT.items():
        require(not re.match(sign, data), f"{path} is {what}.")
    binary = f"{path} is a binary file, or text in an unusual encoding. If it is text, pass {_FIX}."
    warnings = []
    if encoding is None:
        matches = from_bytes(data, cp_isolation=list(_RANKS), threshold=3.0, preemptive_behaviour=False)
        require(matches, binary)
        encoding = codecs.lookup(min((match.encoding for match in matches), key=_RANKS.__getitem__)).name
        del matches  # each holds the whole text
        if encoding == "cp1252":
            line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
            warnings.append(f"Line {line} is not UTF-8, so cp1252 is assumed. For another, pass {_FIX}.")
    content = _decode_as(path, data, encoding)

    # Files joined end to end have a byte-order mark at each joint; DOS ends a file with Ctrl-Z.
    content = content.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    require(content and not content.isspace(), f"{path} is empty.")
    require(len(_CONTROL.findall(content[:4096])) <= 1 + len(content[:4096]) / 50, binary)
    if (position := content.find("\0")) >= 0:
        line = content.count("\n", 0, position) + 1
        raise UserError(f"{path}, line {line}: there is a NUL character, which text cannot hold. Remove it.")
    return Text(path, content, encoding, warnings)


def _decode_as(path: Path, data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, line {line}: this is not {encoding} text. Pass {_FIX}.") from error
    except (LookupError, UnicodeError) as error:
        raise UserError(f"Cannot read {path} as {encoding!r}. Pass another {_FIX}.") from error
