"""The `boxexp` command."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Collection
from contextlib import nullcontext
from importlib import import_module

from boxexp import __version__
from boxexp.errors import UserError, enough_memory, explain_os_error, suggestion
from boxexp.io.messages import show_messages
from boxexp.training import ranks
from boxexp.training.machine import limit_spinning

# Each is a module of this package with `EXAMPLES`, `add_arguments(parser)` and `main(args)`.
COMMANDS = {
    "train": "run an experiment, or a sweep of them",
    "resume": "carry on a run that was stopped",
    "reproduce": "make the papers' tables and figures",
    "tune": "choose the settings of a table's cells on validation data",
    "embed": "build boxes that nest exactly as a hierarchy does",
    "inspect": "show how a hierarchy file is read",
    "query": "ask a model for a node's relatives, or whether pairs hold",
    "classify": "give items their labels in a hierarchy",
    "place": "rank the parents of new terms in a taxonomy",
    "apply": "add the accepted terms of a review to a taxonomy",
    "audit": "list what is likely wrong in a taxonomy",
    "diff": "list the nodes that changed between two versions of a hierarchy",
    "convert": "write a hierarchy as a table, paths or SKOS",
    "export": "write a run's embeddings to a file",
    "plot": "draw a run's model or its learning curves, or a sweep's results",
    "evaluate": "judge a run against a hierarchy or labelled pairs",
    "compare": "give the paired differences between two runs, or two sets of seeds",
    "check": "test a geometry, objective or other component against the laws that it must obey",
}
_TRAINING = ("train", "resume", "reproduce")  # which torchrun or srun may start in several processes
_EPILOG = """example:
  boxexp train experiment=wordnet_box

`boxexp COMMAND --help` says more. For completion in bash: eval "$(boxexp -sc install=bash)"
"""


def parsers(wanted: Collection[str]) -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """The program's parser, and each command's. Only those that are `wanted` are imported, and get their arguments."""
    style = argparse.RawDescriptionHelpFormatter
    description = "Embeddings that model hierarchy as containment."
    parser = argparse.ArgumentParser("boxexp", description=description, epilog=_EPILOG, formatter_class=style)
    parser.add_argument("--version", action="version", version=f"boxexp {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        sentence = f"{summary[0].upper()}{summary[1:]}."
        subparser = commands.add_parser(name, help=summary, description=sentence, formatter_class=style)
        if name in wanted and name != "train":
            command = import_module(f"boxexp.cli.{name}")
            subparser.epilog = "\n".join(["examples:", *(f"  boxexp {name} {words}" for words in command.EXAMPLES)])
            command.add_arguments(subparser)
    return parser, commands.choices


def _dispatch(arguments: list[str]) -> None:
    name, *rest = arguments if arguments and arguments != ["help"] else ["--help"]
    parser, subparsers = parsers([name])
    if name in ("-sc", "--shell-completion"):
        import_module("boxexp.cli.completion").main(arguments, lambda command: parsers([command])[1])
    elif name in ("-h", "--help"):
        parser.print_help()
    elif name == "--version":
        print(f"boxexp {__version__}")
    elif name in COMMANDS:
        args = rest if name == "train" else subparsers[name].parse_intermixed_args(rest)
        with ranks.launched(arguments) if name in _TRAINING else nullcontext():
            import_module(f"boxexp.cli.{name}").main(args)
    else:
        hint = suggestion(name, COMMANDS) or f" The commands are {', '.join(COMMANDS)}."
        raise UserError(f"There is no command {name!r}.{hint}")


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(100_000)  # with the default, collecting takes a second of Lightning's import, and frees nothing
    atexit.register(gc.freeze)  # and the last collection another
    if os.path.expanduser("~") == "~":  # noqa: PTH111 (a container's user may have no name, and nltk needs a home)
        os.environ["HOME"] = "/"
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
