"""Times `boxexp place` on 1,000 terms with definitions, as a whole command in a new process.

python -m scripts.bench.placement [BENCHMARK.terms] [--copies 1 10]

The taxonomy is a benchmark's, or else WordNet's artifacts, less the terms. Copies of it stand side by side: they cost
`place` as much as distinct nodes do, and spare the training their encoding. That training is cut short.
"""

import argparse
import csv
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.wordnet_corpus import with_glosses
from boxexp.tasks.placement.benchmarks import read_whole

TERMS = 1000
SHORT = "data.max_terms=100", "trainer.max_epochs=1", "testing=never", "trainer.enable_progress_bar=false"


def command(*arguments: object) -> tuple[float, float, float]:
    """Its seconds on the clock, its seconds of CPU, and its peak memory in GB."""
    words, started = [sys.executable, "-m", "boxexp", *map(str, arguments)], time.monotonic()
    silent = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    _, status, used = os.wait4(os.posix_spawn(sys.executable, words, os.environ, file_actions=silent), 0)
    assert status == 0
    return time.monotonic() - started, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9


def write_files(graph: Graph, copies: int, folder: Path) -> int:
    """Gives the number of nodes."""
    texts = [(graph.labels[name], graph.definitions[name]) for name in graph.names]
    leaves = np.setdiff1d(graph.edges[:, 0], graph.edges[:, 1])
    new = np.random.default_rng(0).choice(leaves, TERMS, replace=False)
    (folder / "terms.tsv").write_text("".join("\t".join(texts[node]) + "\n" for node in new), "utf-8")
    edges = graph.edges[~np.isin(graph.edges[:, 0], new)]
    roots = np.setdiff1d(np.arange(len(graph)), graph.edges[:, 0])
    with (folder / "taxonomy.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(f"{n}-{child}", *texts[child], f"{n}-{parent}") for n in range(copies) for child, parent in edges]
        rows += [(f"{n}-{root}", *texts[root], "") for n in range(copies) for root in roots]
        csv.writer(file).writerows([("id", "name", "definition", "parent_id"), *rows])
    return copies * (len(graph) - TERMS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("terms", type=Path, nargs="?")
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10])
    asked = parser.parse_args()
    graph = read_whole(asked.terms) if asked.terms else with_glosses("artifact")
    print(f"{'nodes':>8}  {'command':8}{'seconds':>8}{'of CPU':>8}{'GB':>8}")
    for copies in asked.copies:
        with tempfile.TemporaryDirectory() as name:
            nodes, run = write_files(graph, copies, folder := Path(name)), Path(name, "run")
            train = "experiment=wordnet_placement", f"data.path={folder / 'taxonomy.csv'}", f"hydra.run.dir={run}"
            for words in [("train", *train, *SHORT), ("place", run, "--terms", folder / "terms.tsv")]:
                print(f"{nodes:8,}  {words[0]:8}" + "{:8.0f}{:8.0f}{:8.2f}".format(*command(*words)), flush=True)


if __name__ == "__main__":
    main()
