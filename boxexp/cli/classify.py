"""`boxexp classify`."""

import argparse
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from tqdm import tqdm

from boxexp.cli.arguments import add_trust
from boxexp.cli.input_tables import copied_titles
from boxexp.cli.printing import add_out, check_out, print_table
from boxexp.errors import require
from boxexp.io.table import Row
from boxexp.runs.storage import opened

if TYPE_CHECKING:
    from boxexp.tasks.classification.features import Feature

EXAMPLES = [
    'RUN "rye bagels" --top 3',
    "RUN --items products.csv --out classified.xlsx",
    "RUN --items new.csv --sure 0.9",
]
_COLUMNS = "item", "label", "rank", "score", "path"


class _Sheet(NamedTuple):
    inputs: Any  # what the model is given
    titles: list[str]  # of the other columns
    rows: list[list[str]]  # what stands for an item, and then its other cells


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", metavar="RUN", help="a run of experiment=categorize, hmc or hmc_box")
    add("text", metavar="TEXT", nargs="?", help="one item: a text, or its features with commas between them")
    add("--items", metavar="FILE", help="a table of items, as text, .xlsx, Parquet or ARFF; - is standard input")
    add("--column", metavar="NAME", help="the column of texts (default: text, or else item, title, name or the like)")
    add("--top", metavar="N", type=int, help="how many labels to list for each item (default: 1)")
    add("--sure", metavar="P", type=float, help="give the deepest node whose probability is P or more, leaf or not")
    add_out(parser)
    add_trust(parser)


def _texts(args: argparse.Namespace) -> _Sheet:
    from boxexp.tasks.classification.text_files import read_texts

    if args.items is None:
        return _Sheet([args.text], [], [[args.text]])
    _, titles, rows = read_texts(args.items, args.column)
    return _Sheet([cells[0] for _, cells in rows], titles[1:], [cells for _, cells in rows])


def _features(args: argparse.Namespace, features: "list[Feature]") -> _Sheet:
    """An item goes by its id, or else by its number from 1. The features themselves are not copied."""
    from boxexp.tasks.classification.feature_files import read_features
    from boxexp.tasks.classification.features import as_numbers

    require(not args.column, "--column names a column of texts, and this model reads features.")
    if args.items is None:
        cells = [cell.strip() for cell in args.text.split(",")]
        return _Sheet(as_numbers(features, [Row(1, cells)], "TEXT"), [], [[args.text]])
    file, names = read_features(args.items), {feature.name for feature in features}
    others, id_column = [at for at, title in enumerate(file.titles) if title not in names], file.id_column
    rows = [
        [str(number) if id_column is None else cells[id_column], *(cells[at] for at in others)]
        for number, (_, cells) in enumerate(file.rows, 1)
    ]
    return _Sheet(file.numbers(features), [file.titles[at] for at in others], rows)


def main(args: argparse.Namespace) -> None:
    require((args.text is None) != (args.items is None), "Give either a TEXT to classify, or --items FILE.")
    require(args.items or not args.column, "--column is for --items.")
    require(args.top is None or args.top >= 1, "--top must be at least 1.")
    require(args.sure is None or 0 < args.sure <= 1, "--sure is a probability above 0, such as 0.9.")
    require(args.top is None or args.sure is None, "--sure gives one node for each item, so leave out --top.")
    check_out(args.out, args.run, args.items)
    with opened(args.run) as description:
        fix = "Train one with: boxexp train experiment=categorize data.taxonomy=FILE data.path=FILE"
        require(description["model"].endswith(".ClassificationModel"), f"This model does not classify items. {fix}")
    from boxexp.tasks.classification.model import ClassificationModel

    model = ClassificationModel.load(args.run, args.trust)
    inputs, titles, rows = _texts(args) if model.features is None else _features(args, model.features)
    chosen = model.deepest(inputs, args.sure) if args.sure else model.classify(inputs, args.top or 1)
    shown = tqdm(chosen, "Classifying", len(rows), leave=False, unit=" items", disable=None, delay=1)
    counts = Counter[str]()

    def table() -> Iterator[Sequence[str | float]]:
        yield [*_COLUMNS, *(copied_titles(titles, _COLUMNS) if args.out else [])]
        for (item, *others), choices in zip(rows, shown, strict=True):
            copied = others if args.out else []
            counts["unsure"] += bool(choices) and choices[0][1] < 0.5
            if not choices:
                counts["unlabelled"] += 1
                yield item, "", "", "", "", *copied
            for rank, (label, probability, path) in enumerate(choices, 1):
                yield item, label, rank, round(probability, 4), " > ".join(path), *copied

    print_table(table(), args.out)
    if args.out:
        doubts = f"With no label: {counts['unlabelled']:,}. With a best score under 0.5: {counts['unsure']:,}."
        logging.getLogger(__name__).info(f"Items: {len(rows):,}. {doubts} Wrote {args.out}.")
