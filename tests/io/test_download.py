"""Downloads, from a server on loopback that misbehaves as it is told to."""

import hashlib
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from boxexp.errors import UserError
from boxexp.io.download import fetch

CONTENT, PIECE = os.urandom(200_000), 1 << 15


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Answers with each of `server.faults`, and then properly. Notes where each request asked to start."""
    state = SimpleNamespace(faults=[], starts=[], waits=[], ranges=True, cache=tmp_path / "cache")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.starts.append(start := int(self.headers.get("Range", "bytes=0-")[6:-1]))
            fault, body = state.faults.pop(0) if state.faults else None, CONTENT[start * state.ranges :]
            self.send_response(fault if isinstance(fault, int) else 206 if start and state.ranges else 200)
            self.send_header("Retry-After", "7")
            self.send_header("Content-Length", len(body))
            self.end_headers()
            threading.Event().wait(0.3 * (fault == "slow"))
            self.wfile.write({"cut": body[:PIECE], "dead": b"", "wrong": body[::-1]}.get(fault, body))

        def log_message(self, *_):
            pass

    monkeypatch.setenv("BOXEXP_CACHE", str(state.cache))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(time, "sleep", state.waits.append)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        url = f"http://127.0.0.1:{served.server_port}/data.zip"
        state.fetch = lambda: fetch(url, f"md5:{hashlib.md5(CONTENT).hexdigest()}")
        threading.Thread(target=served.serve_forever, args=[0.01]).start()
        yield state
        served.shutdown()


def test_a_download_goes_on_from_each_cut_and_is_then_kept(server):
    server.faults = ["cut"] * 5
    assert server.fetch().read_bytes() == server.fetch().read_bytes() == CONTENT
    assert server.starts == [count * PIECE for count in range(6)]


def test_a_server_without_ranges_sends_it_all_again(server):
    server.faults, server.ranges = ["cut"], False
    assert server.fetch().read_bytes() == CONTENT


def test_a_later_call_goes_on_from_where_a_failed_one_stopped(server):
    server.faults = ["cut", "dead", "dead"]
    with pytest.raises(UserError, match="connection failed"):
        server.fetch()
    assert not (server.cache / "data.zip").exists()
    assert server.fetch().read_bytes() == CONTENT
    assert server.starts[-1] == PIECE


def test_a_part_of_another_file_is_dropped(server):
    server.faults = ["cut", "dead", "dead"]
    with pytest.raises(UserError):
        server.fetch()
    next(server.cache.glob(".*.part")).write_bytes(b"something else")
    assert server.fetch().read_bytes() == CONTENT


@pytest.mark.parametrize("status", [429, 503])
def test_it_waits_as_long_as_the_server_asks(server, status):
    server.faults = [status]
    assert server.fetch().read_bytes() == CONTENT
    assert server.waits == [7]


@pytest.mark.parametrize(
    ("fault", "words", "requests"),
    [(404, "answered 404 Not Found", 1), (503, "answered 503", 3), ("wrong", "checksum is wrong", 1)],
)
def test_a_failure_gives_its_cause_and_what_to_do(server, fault, words, requests):
    server.faults = [fault] * 5
    with pytest.raises(UserError, match=rf"/data\.zip .*{words}.* put it at .*cache.data\.zip"):
        server.fetch()
    assert len(server.starts) == requests
    assert not [path for path in server.cache.iterdir() if path.suffix != ".lock"]


def test_jobs_that_want_one_file_download_it_once(server):
    server.faults = ["slow"]
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(lambda _: server.fetch(), range(3)))) == 1
    assert server.starts == [0]


def test_other_users_can_read_what_was_downloaded(server):
    usual = os.umask(0o022)
    try:
        assert server.fetch().stat().st_mode & 0o777 == 0o644
    finally:
        os.umask(usual)


def test_without_a_writable_cache_it_downloads_all_the_same_and_says_so_once(server, warnings_logged):
    server.cache.write_text("a file, which not even root can put anything into")
    assert server.fetch().read_bytes() == server.fetch().read_bytes() == CONTENT
    assert warnings_logged().count("name a folder in BOXEXP_CACHE") == 1
