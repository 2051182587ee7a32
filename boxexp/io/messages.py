"""Progress and warnings, which go to stderr."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class _Handler(logging.Handler):
    """Writes to whatever stderr is at the time, since a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def show_messages() -> None:
    log = logging.getLogger("boxexp")
    log.handlers, log.propagate = [_Handler()], False
    log.setLevel(logging.INFO)


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Those that boxexp logs in the block. They are shown as usual too."""
    log, collector = logging.getLogger("boxexp"), _Collector()
    # Python shows a warning by itself only while there is no handler at all.
    handlers = [collector] if log.hasHandlers() else [collector, _Handler(logging.WARNING)]
    for handler in handlers:
        log.addHandler(handler)
    try:
        yield collector.messages
    finally:
        for handler in handlers:
            log.removeHandler(handler)


@contextmanager
def no_messages() -> Iterator[None]:
    """Warnings are still collected."""
    log = logging.getLogger("boxexp")
    before = log.handlers, log.propagate
    log.handlers, log.propagate = [logging.NullHandler()], False
    logging.disable(logging.INFO)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)
        log.handlers, log.propagate = before
