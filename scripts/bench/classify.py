"""Times `boxexp classify` on ever more texts, as a whole command in a new process.

python -m scripts.bench.classify [--items 10000 100000] [key=value ...]

The labels are WordNet's artifacts, and a text is three of their names. Overrides are for the short training.
"""

import argparse
import csv
import tempfile
from pathlib import Path

import numpy as np

from boxexp.hierarchy.wordnet_corpus import with_glosses
from scripts.bench.placement import command


def write_table(path: Path, rows: list) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--items", type=int, nargs="+", default=[10_000, 100_000])
    args, graph = parser.parse_args(), with_glosses("artifact")
    names, parents = [graph.labels[name] for name in graph.names], dict(graph.edges.tolist())
    nodes = [(node, names[node], graph.definitions[name], parents.get(node)) for node, name in enumerate(graph.names)]
    with tempfile.TemporaryDirectory() as scratch:
        folder, run = Path(scratch), Path(scratch, "run")
        taxonomy = write_table(folder / "taxonomy.csv", [("id", "name", "definition", "parent_id"), *nodes])
        short = "trainer.max_epochs=1", "trainer.enable_progress_bar=false", f"hydra.run.dir={run}"
        command("train", "experiment=categorize", f"data.taxonomy={taxonomy}", *short, *args.overrides)
        print(f"{len(graph):,} labels\n{'items':>8}{'seconds':>8}{'of CPU':>8}{'GB':>8}")
        for count in args.items:
            texts = map(" ".join, np.random.default_rng(0).choice(names, (count, 3)))
            items = write_table(folder / "items.csv", [("sku", "text"), *enumerate(texts)])
            measured = command("classify", run, "--items", items, "--out", folder / "classified.csv")
            print(f"{count:8,}" + "{:8.0f}{:8.0f}{:8.2f}".format(*measured), flush=True)


if __name__ == "__main__":
    main()
