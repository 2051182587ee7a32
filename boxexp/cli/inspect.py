"""`boxexp inspect`: how a hierarchy file is read."""

import argparse
import json
import logging
from typing import Any

import numpy as np

from boxexp.cli.arguments import add_reader_flags, reader_options
from boxexp.errors import UserError
from boxexp.hierarchy.closure import layers
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers import Reading, read_graph
from boxexp.hierarchy.readers.draft import shown

EXAMPLES = ["animals.csv", "go.obo --json", "staff.xlsx --child name --parent boss"]
log = logging.getLogger(__name__)

_COUNTS = {
    "nodes": "",
    "edges": "",
    "roots": "(no parent)",
    "leaves": "(no child)",
    "depth": "(longest path, in edges)",
    "closure": "(ancestor pairs)",
    "labels": "",
    "defined": "(nodes with a definition)",
    "synonyms": "",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a table, path list, outline, ontology, JSON, XML or GraphML file")
    parser.add_argument("--json", action="store_true", help="print one JSON object, warnings included")
    add_reader_flags(parser)


def main(args: argparse.Namespace) -> None:
    reading = read_graph(args.file, reader_options(args))
    try:
        report = _report(args.file, reading)
    except UserError as error:  # the closure's limit, which knows of no file
        raise UserError(f"{args.file}: {error}") from error
    print(json.dumps(report, indent=2) if args.json else _in_words(report))
    for warning in reading.warnings:
        log.warning(warning)


def _report(file: str, reading: Reading) -> dict[str, Any]:
    graph = reading.graph
    report = {
        "file": file,
        "format": reading.format,
        "columns": reading.columns,
        "directed": graph.directed,
        "direction": reading.direction,
        "example": None,
        **dict.fromkeys(_COUNTS),
        "nodes": len(graph),
        "edges": len(graph.edges),
        "labels": len(graph.labels),
        "defined": len(graph.definitions),
        "synonyms": sum(map(len, graph.synonyms.values())),
        "languages": sorted({tag for labels in graph.translations.values() for tag in labels}),
        "warnings": reading.warnings,
    }
    return report | _hierarchy(graph) if graph.directed else report


def _hierarchy(graph: Graph) -> dict[str, Any]:
    levels = layers(graph.edges, len(graph))
    # An edge to the node with the most children is the easiest to judge.
    children = np.bincount(graph.edges[:, 1], minlength=len(graph))
    edge = graph.edges[children[graph.edges[:, 1]].argmax()]
    child, parent = (_in_full(graph, graph.names[node]) for node in edge)
    return {
        "example": f"{child} is a kind or part of {parent}",
        "roots": len(levels[0]),
        "leaves": int((children == 0).sum()),
        "depth": len(levels) - 1,
        "closure": len(graph.closure),
    }


def _in_full(graph: Graph, name: str) -> str:
    label = graph.labels.get(name, name)
    return shown(name) if name.endswith(label) else f"{shown(label)} ({shown(name)})"


def _in_words(report: dict[str, Any]) -> str:
    lines = {key: report[key] for key in ("file", "format")} | report["columns"]
    lines |= {key: report[key] for key in ("direction", "example") if report[key]}
    for key, meaning in _COUNTS.items():
        if report[key]:
            lines[key] = f"{report[key]:,} {meaning}".strip()
    if report["languages"]:
        lines["languages"] = ", ".join(report["languages"])
    return "\n".join(f"{key:<11}{value}" for key, value in lines.items())
