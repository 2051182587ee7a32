"""Fetching a public data set once, into the user's cache."""

import logging
import os
from pathlib import Path

import pooch

from boxexp.errors import UserError

log = logging.getLogger(__name__)

RETRIES = 2


def fetch(url: str, checksum: str) -> Path:
    """The file at `url`, whose `checksum` is as in "md5:...". It appears in the cache whole or not at all."""
    folder, name = Path(os.environ.get("BOXEXP_CACHE") or pooch.os_cache("boxexp")), url.rpartition("/")[2]
    if not (folder / name).exists():
        log.info(f"Downloading {url} to {folder}")
    pooch.get_logger().setLevel(logging.WARNING)
    cache = pooch.create(folder, "", registry={name: checksum}, urls={name: url}, retry_if_failed=RETRIES)
    try:
        return Path(cache.fetch(name, downloader=pooch.HTTPDownloader(progressbar=True, timeout=30)))
    except (OSError, ValueError) as error:
        cause = "its checksum is wrong" if "hash of downloaded" in str(error) else type(error).__name__
        raise UserError(
            f"Could not download {url} ({cause}). Fetch it yourself and put it at {folder / name}, "
            "or name a copy with data.path."
        ) from error
