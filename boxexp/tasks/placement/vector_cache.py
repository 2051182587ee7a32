"""The vectors of texts that a frozen transformer has already read, in the user's cache."""

import hashlib
import logging
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing

from boxexp.io.cache import writable_cache

FORMAT = 1  # is in the file's name, so a file of another format is never opened


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()


class VectorCache:
    """Bytes by text, for the model whose digest is `model`. Of a text it holds only a hash.

    It only saves time, so a file that cannot be used gets a warning and is left alone.
    """

    def __init__(self, model: str) -> None:
        self._path, self._usable = writable_cache() / f"text-vectors-{FORMAT}-{model}.sqlite", True

    def read(self, texts: Iterable[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}

        def look_up(base: sqlite3.Connection) -> None:
            for text in texts:
                if row := base.execute("SELECT value FROM vectors WHERE key = ?", [_key(text)]).fetchone():
                    found[text] = row[0]

        self._use(look_up)
        return found

    def write(self, values: dict[str, bytes]) -> None:
        rows = [(_key(text), value) for text, value in values.items()]
        self._use(lambda base: base.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows))

    def _use(self, work: Callable[[sqlite3.Connection], object]) -> None:
        """Does the work as one transaction."""
        if not self._usable:
            return
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as base, base:
                base.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, value BLOB)")
                work(base)
        except sqlite3.Error as error:
            self._usable = False
            logging.getLogger(__name__).warning(
                f"Cannot use the cache {self._path} ({error}), so every run encodes its texts again. "
                "Delete that file, or name another folder in BOXEXP_CACHE."
            )
