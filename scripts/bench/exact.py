"""Measures exact boxes on WordNet's nouns and on generated hierarchies.

python -m scripts.bench.exact [CASE ...] [--seeds N]

Each row runs in a new process with an empty Numba cache, so its seconds include compilation. They cover
the search and the check of all pairs; the peak memory covers building the graph as well.
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from boxexp.hierarchy import wordnet
from boxexp.hierarchy.edges import distinct
from boxexp.hierarchy.exact import exact_boxes
from boxexp.hierarchy.graph import Graph

Random = np.random.Generator


def generated(nodes: int, second_parents: float, random: Random) -> Graph:
    """Each node but the first has a random earlier parent, and a share of them has another."""
    twice = random.choice(np.arange(2, nodes), round(second_parents * nodes), replace=False)
    parent = np.concatenate([[0], random.integers(np.arange(1, nodes))])
    other = (parent[twice] + random.integers(1, twice)) % twice
    edges = np.concatenate([np.c_[np.arange(nodes), parent][1:], np.c_[twice, other]])
    return Graph(list(map(str, range(nodes))), distinct(edges.astype(np.int32)))


def chain(nodes: int) -> Graph:
    return Graph(list(map(str, range(nodes))), np.c_[1:nodes, : nodes - 1].astype(np.int32))


def shuffled(graph: Graph, random: Random) -> Graph:
    """With the nodes renumbered and the rows in any order, so that neither gives a hint."""
    graph = graph.subgraph(random.permutation(len(graph)))
    return Graph(graph.names, random.permutation(graph.edges))


CASES: dict[str, Callable[[Random], Graph]] = {
    "wordnet": lambda random: wordnet.nouns(),
    "tangled": lambda random: generated(4_000, 0.1, random),
    "chain": lambda random: chain(3_000),
    "million-tree": lambda random: generated(1_000_000, 0, random),
    "million-tangled": lambda random: generated(1_000_000, 0.01, random),
}
ROW = "{:<16} {:>4} {:>10} {:>4} {:>6} {:>6} {:>8} {:>8} {:>8}"


def measure(case: str, seed: int) -> str:
    random = np.random.default_rng(seed)
    graph = shuffled(CASES[case](random), random)
    wall, cpu = time.perf_counter(), time.process_time()
    boxes = exact_boxes(graph)
    seconds = f"{time.perf_counter() - wall:.1f}", f"{time.process_time() - cpu:.1f}"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    counts = f"{len(graph):,}", boxes.z.shape[1], boxes.wrong, boxes.missed
    return ROW.format(case, seed, *counts, *seconds, f"{peak / 1e9:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}; default all")
    parser.add_argument("--seeds", type=int, default=1, help="how many graphs and shuffles of each")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no case {min(unknown)!r}; choose from {', '.join(CASES)}")
    print(ROW.format("case", "seed", "nodes", "dim", "wrong", "missed", "seconds", "CPU s", "peak GB"))
    for case in arguments.cases or CASES:
        for seed in range(arguments.seeds):
            with tempfile.TemporaryDirectory() as cache, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
                os.environ["NUMBA_CACHE_DIR"] = cache
                print(pool.submit(measure, case, seed).result(), flush=True)


if __name__ == "__main__":
    main()
