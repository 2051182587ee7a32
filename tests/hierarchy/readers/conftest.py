import socket

import pytest

from boxexp.errors import UserError
from boxexp.hierarchy.readers import ReaderOptions, read_graph


class Result:
    """A reading, in terms of names."""

    def __init__(self, reading):
        self.reading, self.graph = reading, reading.graph
        self.names, self.labels = self.graph.names, self.graph.labels
        self.edges = {(self.names[child], self.names[parent]) for child, parent in self.graph.edges}
        self.warnings = "\n".join(reading.warnings)

    @property
    def pairs(self):
        """The edges as one line, such as "b<a c<a"."""
        return " ".join(sorted(f"{child}<{parent}" for child, parent in self.edges))


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    def fail(*arguments, **_):
        pytest.fail(f"reading tried the network: {arguments}")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    monkeypatch.setattr(socket.socket, "connect", fail)


@pytest.fixture
def write(tmp_path):
    def write(content, name="file.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def read(write):
    """Reads the content of a file, or else any source that `read_graph` takes."""

    def read(source, name="file.txt", **options):
        source = write(source, name) if isinstance(source, str | bytes) else source
        return Result(read_graph(source, ReaderOptions(**options)))

    return read


@pytest.fixture
def refusal(read):
    def refusal(*arguments, **options):
        with pytest.raises(UserError) as error:
            read(*arguments, **options)
        assert "\n" not in str(error.value)
        return str(error.value)

    return refusal
