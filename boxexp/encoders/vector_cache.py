"""The vectors of texts under a frozen transformer, kept from one run to the next."""

import hashlib
import json
import logging
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from itertools import chain

from boxexp.encoders.transformer import TransformerEncoder
from boxexp.io.cache import writable_cache


def digest_of(encoder: TransformerEncoder) -> str:
    """A model is known by its weights and its tokenizer, and not by a name that may come to mean another."""
    blueprint = encoder.blueprint()
    settings = [blueprint[key] for key in ("tokenizer", "max_length", "pooler", "prompt") if key in blueprint]
    digest = hashlib.sha256(json.dumps(settings).encode())
    for name, weight in chain(encoder.body.named_parameters(), encoder.pooler.named_parameters()):
        if not name.startswith("pooler."):  # which is not used, and may be drawn at random
            digest.update(weight.detach().cpu().float().contiguous().numpy().data)
    return digest.hexdigest()[:16]


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()


class VectorCache:
    """Bytes by the hash of a text, for the model whose digest is `model`. The file's name has its format.

    It is not diskcache, which unpickles what other users of a cache wrote, and cannot open released caches.
    """

    def __init__(self, model: str) -> None:
        self._path, self._usable = writable_cache() / f"text-vectors-1-{model}.sqlite", True

    def read(self, texts: Iterable[str]) -> dict[str, bytes]:
        texts = list(texts)
        rows = self._execute("SELECT value FROM vectors WHERE key = ?", [(_key(text),) for text in texts])
        return {text: row[0] for text, row in zip(texts, rows, strict=False) if row}

    def write(self, values: dict[str, bytes]) -> None:
        self._execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", [(_key(text), values[text]) for text in values])

    def _execute(self, statement: str, parameters: list[tuple]) -> list[tuple | None]:
        """As one transaction. The cache only saves time, so a file that cannot be used gets a warning."""
        if not self._usable:
            return []
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as base, base:
                base.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, value BLOB)")
                return [base.execute(statement, row).fetchone() for row in parameters]
        except sqlite3.Error as error:
            self._usable = False
            logging.getLogger(__name__).warning(
                f"Cannot use the cache {self._path} ({error}), so every run encodes its texts again. "
                "Delete that file, or name another folder in BOXEXP_CACHE."
            )
            return []
