"""Progress and warnings, which go to stderr."""

import logging
import sys


class _Handler(logging.Handler):
    """Writes to whatever stderr is at the time, since a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def show_messages() -> None:
    log = logging.getLogger("boxexp")
    log.handlers, log.propagate = [_Handler()], False
    log.setLevel(logging.INFO)
