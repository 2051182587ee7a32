"""What of Lightning's talk reaches a user: its warnings and refusals, but not its banners."""

import logging
import re
import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pytorch_lightning.utilities.exceptions import MisconfigurationException

from boxexp.errors import UserError, first_paragraph

# Lightning's advice that does not apply: these loaders, modes and gradients are meant to be as they are.
_NEEDLESS_WARNINGS = (
    ".*does not have many workers",
    "`broadcast_buffers` is deprecated",  # its successor is too new
    "The `srun` command is available",
    r"Found \d+ module\(s\) in eval mode",
    ".*is smaller than the logging interval",
    ".*find_unused_parameters=True was specified",
    r".*isinstance\(treespec, LeafSpec\)",
)
_BANNERS = re.compile(
    r".PU available|.*Tip:|Restor(ing|ed) |Using .*Mixed Precision|.*Trainer.fit` stopped: `max_epochs"
)


@contextmanager
def running_lightning() -> Iterator[None]:
    """Its refusals become messages, and Ctrl-C stays Ctrl-C."""
    loggers = [logging.getLogger(f"{name}.utilities.rank_zero") for name in ("pytorch_lightning", "lightning_fabric")]
    on_interrupt = signal.getsignal(signal.SIGINT)

    def is_news(record: logging.LogRecord) -> bool:
        return record.levelno > logging.INFO or not _BANNERS.match(record.getMessage())

    for logger in loggers:
        logger.addFilter(is_news)
    try:
        with warnings.catch_warnings():
            for message in _NEEDLESS_WARNINGS:
                warnings.filterwarnings("ignore", message)
            yield
    except SystemExit as error:
        if isinstance(error.__context__, KeyboardInterrupt):  # Lightning exits, and ignores any further Ctrl-C
            raise KeyboardInterrupt from None
        raise
    except (MisconfigurationException, ValueError, TypeError, RuntimeError) as error:
        if not _is_refusal(error):
            raise
        raise UserError(f"trainer: {first_paragraph(error)}") from error
    finally:
        for logger in loggers:
            logger.removeFilter(is_news)
        if on_interrupt is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, on_interrupt)


def _is_refusal(error: Exception) -> bool:
    """Whether Lightning itself raised it, as it does for options that it can check only once it has the data."""
    trace: Any = error.__traceback__
    while trace.tb_next:
        trace = trace.tb_next
    return trace.tb_frame.f_globals["__name__"].startswith(("pytorch_lightning.", "lightning_fabric."))
