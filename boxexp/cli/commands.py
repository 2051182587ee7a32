"""The commands, and what their parsers share."""

import argparse

# Each is a module of this package with `main(arguments)`.
COMMANDS = {
    "train": "run an experiment, or a sweep of them",
    "resume": "carry on a run that was stopped",
    "reproduce": "make the papers' tables and figures",
    "embed": "build boxes that nest exactly as a hierarchy does",
    "inspect": "show how a hierarchy file is read",
    "query": "ask a model for a node's relatives, or whether pairs hold",
    "place": "rank the parents of new terms in a taxonomy",
    "audit": "list a taxonomy's suspect, missing and redundant edges",
    "export": "write a run's embeddings to a file",
    "plot": "draw a run's model or its learning curves, or a sweep's results",
    "evaluate": "judge a run against a hierarchy or labelled pairs",
    "compare": "give the paired differences between two runs, or two sets of seeds",
    "check": "test a geometry, objective or other component against the laws that it must obey",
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
