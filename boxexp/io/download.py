"""Fetching a public data set once, into the user's cache."""

import hashlib
import logging
import os
from pathlib import Path
from typing import Any

import pooch

from boxexp.errors import UserError

log = logging.getLogger(__name__)

RETRIES = 2


def cache_folder() -> Path:
    return Path(os.environ.get("BOXEXP_CACHE") or pooch.os_cache("boxexp"))


def git_blob_id(content: bytes) -> str:
    """The checksum by which git knows a file."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def fetch(url: str, checksum: str, key: str = "data.path") -> Path:
    """The file at `url`, which appears in the cache whole or not at all. `key` is how a user can name a copy.

    `checksum` is as in "md5:...", or "git:..." for a blob id.
    """
    folder, name, (kind, _, digest) = cache_folder(), url.rpartition("/")[2], checksum.partition(":")
    if not (folder / name).exists():
        log.info(f"Downloading {url} to {folder}")

    def download(url: str, scratch: str, cache: Any) -> None:
        pooch.HTTPDownloader(progressbar=True, timeout=30)(url, scratch, cache)
        if kind == "git" and git_blob_id(Path(scratch).read_bytes()) != digest:
            raise ValueError("The hash of downloaded file does not match.")

    pooch.get_logger().setLevel(logging.WARNING)
    known = {name: None if kind == "git" else checksum}
    cache = pooch.create(folder, "", registry=known, urls={name: url}, retry_if_failed=RETRIES)
    try:
        return Path(cache.fetch(name, downloader=download))
    except (OSError, ValueError) as error:
        cause = "its checksum is wrong" if "hash of downloaded" in str(error) else type(error).__name__
        raise UserError(
            f"Could not download {url} ({cause}). Fetch it yourself and put it at {folder / name}, "
            f"or name a copy with {key}."
        ) from error
