"""The `boxexp` command."""

import argparse
import io
import logging
import os
import signal
import sys
from importlib import import_module

from boxexp import __version__
from boxexp.errors import UserError, suggestion

# Each is a module of this package with `main(arguments)`.
COMMANDS = {
    "train": "run an experiment, or a sweep of them",
    "resume": "carry on a run that was stopped",
    "reproduce": "make the papers' tables and figures",
    "embed": "build boxes that are exactly a hierarchy",
    "inspect": "say how a hierarchy file is read",
    "query": "ask a trained model about names",
    "export": "write a run's embeddings to a file",
    "plot": "draw a run",
    "compare": "give the paired difference between two few-shot runs",
    "check": "hold a component to the laws of its kind",
}


def command_parser(name: str, *examples: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        prog=f"boxexp {name}",
        description=f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}.",
        epilog="examples:\n" + "\n".join(f"  boxexp {name} {example}" for example in examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def add_trust(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--trust", action="store_true", help="import and run classes of your own that the run names")


def _overview() -> str:
    commands = "\n".join(f"  {name:<11}{summary}" for name, summary in COMMANDS.items())
    return (
        "usage: boxexp COMMAND ...\n\nEmbeddings that model hierarchy as containment.\n\n"
        f"commands:\n{commands}\n\nexample:\n  boxexp train experiment=wordnet_box\n\n"
        '`boxexp COMMAND --help` says more. For completion in bash: eval "$(boxexp -sc install=bash)"'
    )


class _Messages(logging.Handler):
    """Writes to whatever stderr is at the time, since a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def show_messages() -> None:
    log = logging.getLogger("boxexp")
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)


def _dispatch(arguments: list[str]) -> None:
    name = arguments[0] if arguments else "--help"
    if name in ("-h", "--help", "help"):
        print(_overview())
    elif name == "--version":
        print(f"boxexp {__version__}")
    elif name in ("-sc", "--shell-completion"):
        import_module("boxexp.cli.completion").main(arguments)
    elif name in COMMANDS:
        import_module(f"boxexp.cli.{name}").main(arguments[1:])
    else:
        hint = suggestion(name, COMMANDS) or f" The commands are {', '.join(COMMANDS)}."
        raise UserError(f"There is no command {name!r}.{hint}")


def main(arguments: list[str] | None = None) -> None:
    # An OpenMP thread spins for milliseconds by default, which on a busy machine starves the one that it awaits.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    show_messages()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that it is tidied up after, as Ctrl-C is
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _dispatch(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except UserError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # as under `| head`; the last flush must not fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
