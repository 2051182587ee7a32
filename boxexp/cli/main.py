"""The `boxexp` command."""

import io
import os
import signal
import sys
from functools import partial
from importlib import import_module

from boxexp import __version__
from boxexp.cli.commands import COMMANDS
from boxexp.errors import UserError, enough_memory, explain_os_error, suggestion
from boxexp.io.messages import show_messages
from boxexp.training.machine import limit_spinning

_TRAINING = ("train", "resume", "reproduce")  # which torchrun or srun may start in several processes


def _overview() -> str:
    commands = "\n".join(f"  {name:<11}{summary}" for name, summary in COMMANDS.items())
    return (
        "usage: boxexp COMMAND ...\n\nEmbeddings that model hierarchy as containment.\n\n"
        f"commands:\n{commands}\n\nexample:\n  boxexp train experiment=wordnet_box\n\n"
        '`boxexp COMMAND --help` says more. For completion in bash: eval "$(boxexp -sc install=bash)"'
    )


def _dispatch(arguments: list[str]) -> None:
    name = arguments[0] if arguments else "--help"
    if name in ("-h", "--help", "help"):
        print(_overview())
    elif name == "--version":
        print(f"boxexp {__version__}")
    elif name in ("-sc", "--shell-completion"):
        import_module("boxexp.cli.completion").main(arguments)
    elif name in COMMANDS:
        command = partial(import_module(f"boxexp.cli.{name}").main, arguments[1:])
        if name in _TRAINING:
            import_module("boxexp.training.lifecycle").as_one_job(command, arguments)
        else:
            command()
    else:
        hint = suggestion(name, COMMANDS) or f" The commands are {', '.join(COMMANDS)}."
        raise UserError(f"There is no command {name!r}.{hint}")


def main(arguments: list[str] | None = None) -> None:
    limit_spinning()
    show_messages()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that it is tidied up after, as Ctrl-C is
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with enough_memory():
            _dispatch(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except UserError as error:
        _flush_or_drop_output()
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # as under `| head`
        _flush_or_drop_output()
        sys.exit(141)
    except OSError as error:
        _flush_or_drop_output()
        sys.exit(f"error: {explain_os_error(error)}")


def _flush_or_drop_output() -> None:
    """Python's own last flush must not fail too."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
