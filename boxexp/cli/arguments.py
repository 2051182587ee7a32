"""The arguments that several commands share."""

import argparse
from dataclasses import fields

from boxexp.hierarchy.readers.options import FORMATS, ReaderOptions


def add_trust(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--trust", action="store_true", help="import and run classes of your own that the run names")


def add_reader_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "reading the file", "You need these only if boxexp cannot tell from the file itself."
    ).add_argument
    add("--format", metavar="NAME", help=f"one of {', '.join(FORMATS)}")
    add("--encoding", metavar="NAME", help="the text encoding, such as utf-8, utf-16 or cp1251")
    add("--header", metavar="yes|no", help="whether a row names the columns")
    add("--child", metavar="COLUMN", help="the column of children, by its name or its number from 1")
    add("--parent", metavar="COLUMN", help="the column of parents, by its name or its number from 1")
    add("--path", metavar="COLUMN", dest="path_column", help="the column of paths such as 'A > B > C'")
    add(
        "--separator",
        metavar="TEXT",
        help="what splits a path; without --path, one of , ; | tab or a space splits columns",
    )
    add(
        "--levels",
        metavar="A,B,C",
        help="a column for each level or rank, the broadest first; with --code, the digits in each level",
    )
    add("--code", metavar="COLUMN", help="the column of codes that nest by prefix, such as 11, 111 and 1111")
    add("--relation", metavar="TEXT", help="the relations to follow in triples or an ontology, as in is_a+part_of")
    add("--no-parent", metavar="TEXT", help="a value that means no parent, such as NULL or 0")
    add("--parent-separator", metavar="TEXT", help="what splits several parents in one cell")
    add("--label", metavar="COLUMN", help="the column of readable names")
    add("--definition", metavar="COLUMN", help="the column of definitions")
    add("--synonyms", metavar="COLUMN", help="the column of other names for a node")
    add("--language", metavar="TAG", help="the language of the labels that are shown, such as de; all find a node")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add(
        "--cycles",
        metavar="merge|error",
        default="error",
        help="stop at a cycle and show it (default), or merge each into one node",
    )
    add("--undirected", action="store_true", help="edges have no direction")


def reader_options(namespace: argparse.Namespace) -> ReaderOptions:
    return ReaderOptions(**{field.name: getattr(namespace, field.name) for field in fields(ReaderOptions)})
