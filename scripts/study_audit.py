"""Measures how well `audit` finds wrong edges that were planted in a benchmark's taxonomy.

python -m scripts.study_audit BENCHMARK.terms OUT [--seeds 0 1 2]

2% of the leaves are moved to a wrong parent, which is a random parent or a sibling of their own. A model is then
trained on the damaged taxonomy with the defaults, as its keeper's would be. AUC is that of the planted edges against
all others, and then against those of the other leaves. Precision is among as many findings as edges were planted.
"""

import argparse
import csv
from pathlib import Path

import networkx as nx
import numpy as np
from scipy.stats import mannwhitneyu

import boxexp
from boxexp.hierarchy.graph import Graph
from boxexp.tasks.placement.benchmarks import read_whole

SHARE = 0.02


def plant(graph: Graph, kind: str, seed: int) -> tuple[nx.DiGraph, dict[str, str]]:
    """The damaged taxonomy, with edges from child to parent, and the new parent of each leaf that moved."""
    taxonomy, rng = nx.DiGraph((graph.names[c], graph.names[p]) for c, p in graph.edges), np.random.default_rng(seed)
    leaves, parents = (
        [node for node, children in taxonomy.in_degree if bool(children) == has] for has in (False, True)
    )
    moved = {}
    for leaf in rng.permutation(leaves).tolist():
        siblings = (one for parent in taxonomy[leaf] for up in taxonomy[parent] for one in taxonomy.pred[up])
        wrong = set(parents if kind == "random" else siblings) - nx.descendants(taxonomy, leaf) - {leaf, *moved}
        if wrong and leaf not in moved.values():
            moved[leaf] = str(rng.choice(sorted(wrong)))
        if len(moved) == round(SHARE * len(leaves)):
            break
    taxonomy.remove_edges_from([*taxonomy.out_edges(moved)])
    taxonomy.add_edges_from(moved.items())
    return taxonomy, moved


def measure(graph: Graph, kind: str, seed: int, out: Path, overrides: list[str]) -> list[float]:
    taxonomy, moved = plant(graph, kind, seed)
    out.mkdir(parents=True, exist_ok=True)
    with (out / "taxonomy.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ((n, graph.labels[n], graph.definitions[n], up) for n in taxonomy for up in [*taxonomy[n]] or [""])
        csv.writer(file).writerows([("id", "name", "definition", "parent_id"), *rows])
    if not (out / "run/result.json").exists():
        own = f"data.path={out / 'taxonomy.csv'}", f"seed={seed}", "testing=never"
        boxexp.train("experiment=wordnet_placement", *own, *overrides, out=out / "run")
    suspects = [one for one in boxexp.load(out / "run").audit() if one.finding == "suspect"]
    scores, planted = np.array([one.score for one in suspects]), np.array([one.child in moved for one in suspects])
    assert planted.sum() == len(moved)
    of_leaves = np.array([not taxonomy.in_degree[one.child] for one in suspects])
    others = scores[~planted], scores[~planted & of_leaves]
    aucs = [mannwhitneyu(scores[planted], some).statistic / len(moved) / len(some) for some in others]
    return [len(moved), *aucs, planted[: len(moved)].mean()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("terms", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("overrides", nargs="*", help="key=value, for every run")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    asked = parser.parse_args()
    graph = read_whole(asked.terms)
    print("moved to\tseed\tplanted\tAUC\tAUC among leaves\tprecision")
    for kind in ("random", "sibling"):
        for seed in asked.seeds:
            figures = measure(graph, kind, seed, asked.out / f"{kind}-{seed}", asked.overrides)
            print(kind, seed, *(f"{figure:.3g}" for figure in figures), sep="\t", flush=True)


if __name__ == "__main__":
    main()
