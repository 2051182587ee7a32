"""Tunes the cells of a table on validation data, and writes the winners beside it. Run it again to resume.

    python -m scripts.tune_table box-table5 [key=value ...] [--data DIR] [--budget laptop]

The table's `tune` lists the steps of the search, each with its alternatives. Every cell goes through the same
steps, and keeps the best alternative of each, at a seed that is not reported and on the split that is. With overrides,
only the cells that have them all are tuned, and the others keep their winners.
"""

import argparse
import math
from pathlib import Path

import yaml
from filelock import FileLock

from boxexp.config.composition import config_for
from boxexp.config.settings import flattened
from boxexp.io.writing import write_text
from boxexp.reproduce.plan import find_input
from boxexp.reproduce.spec import last_of_each_key, read_table, table_file, tuned_file
from scripts.trials import Journal

SEED = 100
HEADER = "# Chosen on validation data by scripts/tune_table.py.\n"


def record(path: Path, when: list[str], chosen: list[str], journal: Path) -> None:
    with FileLock(journal.with_suffix(".lock")):  # another process may be tuning other cells
        rules = {tuple(rule["when"]): rule for rule in (yaml.safe_load(path.read_bytes()) if path.exists() else [])}
        rules[tuple(when)] = {"when": when, "budgets": ["laptop", "paper"], "overrides": chosen}
        write_text(
            path, HEADER + yaml.safe_dump([*rules.values()], sort_keys=False, default_flow_style=None, width=120)
        )


def with_values(alternative: str, overrides: list[str]) -> list[str]:
    """Its overrides. `key*2` stands for twice the value that the key has under `overrides`."""
    words = []
    for word in alternative.split():
        key, _, factor = word.partition("*")
        if factor and "=" not in key:
            word = f"{key}={flattened(config_for(overrides))[key] * float(factor):g}"
        words.append(word)
    return words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table")
    parser.add_argument("only", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--budget", default="laptop", help="whose schedules the trials have")
    parser.add_argument("--journal", type=Path, default=Path("outputs/tuning.jsonl"))
    asked = parser.parse_intermixed_args()
    table, journal = read_table(path := table_file(asked.table), tuned=False), Journal(asked.journal, test=False)
    rows, (data, *lacking) = {row.name: row for row in table.rows}, find_input(table.data, asked.data)
    if any(lacking):  # on another split, the trials would train on the table's test edges
        parser.error(f"Tuning needs the table's own data. {next(filter(None, lacking))}")

    for (row, column), cell in table.cells(asked.budget).items():
        steps, chosen = [step for step in table.tune if set(step.when) <= set(cell.overrides)], []
        if not (steps and set(asked.only) <= set(cell.overrides)):
            continue

        def merit(words: list[str], given: tuple[str, ...] = cell.overrides) -> float:
            metrics = journal.run(sorted(last_of_each_key([*given, *words, *data, f"seed={SEED}", "threads=1"])))
            return metrics[table.metric.replace("test/", "val/")] if metrics else -math.inf

        for step in steps:
            so_far = last_of_each_key([*cell.overrides, *chosen])
            chosen = max((last_of_each_key(chosen + with_values(words, so_far)) for words in step.choose), key=merit)
        print(f"{100 * merit(chosen):6.2f}  {row}, {column}: {' '.join(chosen)}", flush=True)
        record(tuned_file(path), [*rows[row].overrides, *table.columns[column]], chosen, asked.journal)


if __name__ == "__main__":
    main()
