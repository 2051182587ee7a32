"""One file inside gzip, bzip2 or xz."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from pathlib import Path

from boxexp.errors import UserError, require

SUFFIXES = (".gz", ".bz2", ".xz")
MAX_GROWTH = 200  # real hierarchies unpack to 3 to 50 times their size
ALWAYS_ALLOWED = 100_000_000  # bytes

_LIBRARIES = {rb"\x1f\x8b": gzip, rb"BZh[1-9](?:1AY&SY|\x17rE8P)": bz2, rb"\xfd7zXZ\x00": lzma}


def unpack(path: Path, data: bytes, most_bytes: int) -> bytes:
    """What the file holds, or `data` itself if it is not compressed."""
    library = next((library for sign, library in _LIBRARIES.items() if re.match(sign, data)), None)
    if library is None:
        return data
    limit = min(most_bytes, max(MAX_GROWTH * len(data), ALWAYS_ALLOWED))
    try:
        with library.open(io.BytesIO(data)) as file:
            # Seeking keeps nothing, so a file is measured before it takes any memory.
            require(
                file.seek(limit + 1) <= limit,
                f"{path} unpacks to over {limit:,} bytes, the limit for its size. "
                f"Unpack it yourself if it holds at most {most_bytes:,}.",
            )
            file.seek(0)
            return file.read()
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise UserError(f"{path} is a damaged or incomplete compressed file. Download or pack it again.") from error


def inner_suffix(path: Path) -> str:
    """'obo' for go.obo and for go.obo.gz."""
    return Path(path.stem if path.suffix.lower() in SUFFIXES else path.name).suffix.lower().removeprefix(".")
