"""Fetching a public data set once, into the user's cache."""

import getpass
import hashlib
import logging
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter
from tqdm import tqdm
from urllib3 import Retry

from boxexp.errors import UserError
from boxexp.io.cache import cache_folder, making, writable_cache
from boxexp.io.writing import atomic

log = logging.getLogger(__name__)

# It waits as long as Retry-After says. Other statuses, such as 404, are final.
RETRY = Retry(2, backoff_factor=1, status_forcelist=(429, 500, 502, 503, 504), raise_on_status=False)
_CUT = requests.exceptions.ChunkedEncodingError, requests.ConnectionError


def git_blob_id(content: bytes) -> str:
    """The checksum by which git knows a file."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def _matches(path: Path, checksum: str) -> bool:
    kind, _, digest = checksum.lower().rpartition(":")
    if not path.is_file():
        return False
    with path.open("rb") as file:
        actual = git_blob_id(file.read()) if kind == "git" else hashlib.file_digest(file, kind or "sha256").hexdigest()
    return actual == digest


def _append_rest(session: requests.Session, url: str, part: Path) -> None:
    have = part.stat().st_size if part.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with session.get(url, headers=headers, stream=True, timeout=30) as response:
        if response.status_code == 416:  # there is no more
            return
        response.raise_for_status()
        if response.status_code != 206:  # the server sends it all again
            have = 0
        total = have + int(response.headers.get("Content-Length", 0))
        bar = tqdm(total=total, initial=have, unit="B", unit_scale=True, leave=False, disable=None)
        with bar, part.open("ab" if have else "wb") as file:
            for chunk in response.iter_content(1 << 14):
                bar.update(file.write(chunk))


def _download(url: str, part: Path) -> None:
    """Goes on from each cut, until several in a row have brought nothing new."""
    with requests.Session() as session:
        session.mount(url, HTTPAdapter(max_retries=RETRY))
        most, fruitless = 0, 0
        while True:
            try:
                return _append_rest(session, url, part)
            except _CUT:
                size = part.stat().st_size if part.exists() else 0
                most, fruitless = max(most, size), 0 if size > most else fruitless + 1
                if fruitless > 1 or not part.exists():
                    raise


def _cause(error: OSError) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.RequestException):
        return f"the connection failed: {type(error).__name__}"
    return error.strerror or str(error)


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return str(os.getuid())


def fetch(url: str, checksum: str, key: str = "data.path") -> Path:
    """The file at `url`, which appears in the cache whole or not at all. `key` is how a user can name a copy.

    `checksum` is as in "md5:...", or "git:..." for a blob id.
    """
    usual = cache_folder() / url.rpartition("/")[2]
    try:
        if _matches(usual, checksum):
            return usual
        with making(path := writable_cache() / usual.name):
            if not _matches(path, checksum):  # another process may have fetched it meanwhile
                log.info(f"Downloading {url} to {path.parent}")
                part = path.with_name(f".{path.name}.{_user()}.part")  # another user's cannot be added to
                resumed = part.exists()
                _download(url, part)
                if resumed and not _matches(part, checksum):  # what an earlier call left was of another file
                    part.unlink()
                    _download(url, part)
                if not _matches(part, checksum):
                    part.unlink()
                    raise OSError("its checksum is wrong")
                part.replace(path)
        return path
    except OSError as error:
        raise UserError(
            f"Could not download {url} ({_cause(error)}). Try again, or fetch it yourself and put it at {usual}, "
            f"or name a copy with {key}."
        ) from error


def fetch_folder(name: str, files: Sequence[tuple[str, str, str]], key: str) -> Path:
    """A folder in the cache with these files, each given as its place in the folder, its address and its blob id."""
    folder = cache_folder() / name
    if all((folder / place).is_file() for place, _, _ in files):
        return folder
    with making(folder := writable_cache() / name):
        for place, url, blob_id in files:
            if not (folder / place).is_file():
                with atomic(folder / place) as scratch:  # moved, since several files may arrive under one name
                    shutil.move(fetch(url, f"git:{blob_id}", key), scratch)
    return folder
