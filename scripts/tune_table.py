"""Tunes every cell of a table on validation data, and writes the winners beside it. Run it again to resume.

    python -m scripts.tune_table box-table5 [--data DIR] [--budget laptop]

The table's `tune` lists the steps of the search, each with its alternatives. Every cell goes through the same
steps, and keeps the best alternative of each, on a seed that is not reported.
"""

import argparse
from pathlib import Path

import yaml

from boxexp.io.writing import write_text
from boxexp.sweeps.reproduce.inputs import find_input
from boxexp.tables.catalogue import read_table, table_file, tuned_file
from scripts.trials import Journal

SEED = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--budget", default="laptop", help="whose schedules the trials have")
    parser.add_argument("--journal", type=Path, default=Path("outputs/tuning.jsonl"))
    asked = parser.parse_args()
    table, journal = read_table(path := table_file(asked.table), tuned=False), Journal(asked.journal, test=False)
    data, rules = find_input(table.data, asked.data).overrides, []

    for row in (row for row in table.rows if row.overrides is not None):
        for column, own in table.columns.items():
            cell, chosen = table.cell(row, column, asked.budget), []

            def merit(words: list[str], given: tuple[str, ...] = cell.overrides) -> float:
                by_key = {word.partition("=")[0]: word for word in (*given, *words, *data, f"seed={SEED}", "threads=1")}
                return journal.run(sorted(by_key.values()))[table.metric.replace("test/", "val/")]

            for step in table.tune:
                if set(step.when) <= set(cell.overrides):
                    chosen = max((chosen + words.split() for words in step.choose), key=merit)
            if chosen:
                print(f"{100 * merit(chosen):6.2f}  {row.name}, {column}: {' '.join(chosen)}", flush=True)
                last = {word.partition("=")[0]: word for word in chosen}
                rules.append(
                    {"when": [*row.overrides, *own], "budgets": ["laptop", "paper"], "overrides": [*last.values()]}
                )
    listed = yaml.safe_dump(rules, sort_keys=False, default_flow_style=None, width=120)
    write_text(tuned_file(path), f"# Chosen on validation data by scripts/tune_table.py.\n{listed}")


if __name__ == "__main__":
    main()
