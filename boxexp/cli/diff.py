"""`boxexp diff`."""

import argparse
import json
import logging
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from boxexp.cli.arguments import add_reader_flags, reader_options
from boxexp.errors import UserError, require
from boxexp.hierarchy.differences import Differences, Entry, differences
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers import ReaderOptions, Reading, read_graph

EXAMPLES = ["shops-1.csv shops-2.csv", "go-old.obo go-new.owl --json"]

_SHOWN = 50  # entries of each kind


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a hierarchy file")
    parser.add_argument("new", metavar="NEW", help="its next version, in any format")
    parser.add_argument("--json", action="store_true", help="print one JSON object, which lists every change")
    add_reader_flags(parser)


def main(args: argparse.Namespace) -> None:
    old, new = _read_both([args.old, args.new], reader_options(args))
    require(old.directed and new.directed, "diff needs to know which end of each edge is the parent.")
    changes = differences(old, new)
    print(json.dumps(changes._asdict(), indent=2) if args.json else _in_words(changes))


def _read_both(files: list[str], options: ReaderOptions) -> list[Graph]:
    """The formats may differ, so a file that has no use for the flags is read without, if the other takes them."""
    plain = ReaderOptions(cycles=options.cycles, undirected=options.undirected)
    flagged: list[Reading | UserError] = []
    for file in files:
        try:
            flagged.append(read_graph(file, options))
        except UserError as error:
            if options == plain:
                raise
            flagged.append(error)
    graphs = []
    for file, reading, other in zip(files, flagged, flagged[::-1], strict=True):
        if isinstance(other, Reading) and options != plain and not _suit(reading, other):
            for fewer in (replace(plain, language=options.language), plain):
                with suppress(UserError):
                    unflagged = read_graph(file, fewer)
                    reading = reading if unflagged.direction == "assumed" else unflagged
                    break
        if isinstance(reading, UserError):
            raise reading
        for warning in reading.warnings:
            logging.getLogger(__name__).warning(f"{Path(file).name}: {warning}")
        graphs.append(reading.graph)
    return graphs


def _suit(reading: Reading | UserError, other: Reading) -> bool:
    """Not if the flags were refused, or if their numbers pick columns that have other titles in the other file."""
    if isinstance(reading, UserError):
        return False
    return reading.direction != "set by the flags" or reading.columns["parent"] == other.columns.get("parent")


def _name(entry: Entry) -> str:
    label, one = entry["label"], entry["id"]
    return repr(one) if one == label or one.endswith(f" {label}") else f"{label!r} ({repr(one)[1:-1]})"


def _names(entries: list[Entry]) -> str:
    return " and ".join(map(_name, entries)) or "the top"


def _in_words(changes: Differences) -> str:
    if not any(changes):
        return "No node was added, removed, renamed or moved."
    details = {
        "added": lambda entry: f"to {_names(entry['parents'])}",
        "removed": lambda entry: f"from {_names(entry['parents'])}",
        "renamed": lambda entry: f"from {entry['old_label']!r}",
        "moved": lambda entry: f"from {_names(entry['old_parents'])} to {_names(entry['parents'])}",
    }
    lists = changes._asdict()
    lines = [", ".join(f"{len(entries):,} {kind}" for kind, entries in lists.items())]
    for kind, entries in lists.items():
        lines += [f"{kind} {_name(entry)} {details[kind](entry)}" for entry in entries[:_SHOWN]]
        if len(entries) > _SHOWN:
            lines.append(f"{kind} {len(entries) - _SHOWN:,} more, which --json lists")
    return "\n".join(lines)
