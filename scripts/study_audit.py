"""Measures how well `audit` finds wrong edges that were planted in a taxonomy.

python -m scripts.study_audit OUT FILE ... [--seed 2] [--moves none random sibling]

5% of the edges are moved to a wrong parent: a random node that has children, or a sibling of the right parent. A model
is then trained on the damaged taxonomy with the defaults, as its keeper's would be. FILE may be a benchmark's .terms.
"""

import argparse
import csv
from pathlib import Path

import networkx as nx
import numpy as np

import boxexp
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers import read_graph
from boxexp.tasks.placement.benchmarks import read_whole

SHARE = 0.05


def read(path: Path) -> Graph:
    return read_whole(path) if path.suffix == ".terms" else read_graph(path).graph


def plant(graph: Graph, move: str, seed: int) -> tuple[nx.DiGraph, set[tuple[str, str]]]:
    """The damaged taxonomy, with edges from child to parent, and the edges that are wrong."""
    edges, rng = (
        [(graph.names[child], graph.names[parent]) for child, parent in graph.edges],
        np.random.default_rng(seed),
    )
    original, taxonomy, moved = nx.DiGraph(edges), nx.DiGraph(edges), set()
    for child, parent in rng.permutation(edges).tolist() if move != "none" else ():
        siblings = (one for above in original[parent] for one in original.pred[above])
        wrong = {above for _, above in edges} if move == "random" else set(siblings)
        wrong -= {child, *nx.descendants(original, child), *nx.ancestors(taxonomy, child), *taxonomy[child]}
        if wrong and len(moved) < round(SHARE * len(edges)):
            taxonomy.remove_edge(child, parent)
            taxonomy.add_edge(*(edge := (child, str(rng.choice(sorted(wrong))))))
            moved.add(edge)
    return taxonomy, moved


def trained(graph: Graph, taxonomy: nx.DiGraph, folder: Path, *more: str) -> Path:
    """The run on these nodes and edges of the graph, which is trained unless it is already in the folder."""
    if not (folder / "run/result.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "taxonomy.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerow(["id", "name", "definition", "synonyms", "parent_id"])
            for node in taxonomy:
                texts = (
                    graph.labels.get(node, node),
                    graph.definitions.get(node),
                    "|".join(graph.synonyms.get(node, ())),
                )
                csv.writer(file).writerows((node, *texts, parent) for parent in [*taxonomy[node]] or [""])
        overrides = f"data.path={folder / 'taxonomy.csv'}", "testing=never", "threads=1"
        boxexp.train("experiment=wordnet_placement", *overrides, *more, out=folder / "run")
    return folder / "run"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=2, help="of the moves; the audit was designed on seeds 0 and 1")
    parser.add_argument("--moves", nargs="+", default=["none", "random", "sibling"])
    args = parser.parse_args()
    print("taxonomy\tmoved to\tedges\tmoved\tlisted\tsuspect\tmissing\tmoved and listed")
    for path in args.files:
        for move in args.moves:
            taxonomy, moved = plant(graph := read(path), move, args.seed)
            name = path.stem.split()[0] + ("" if move == "none" else f"-{move}-{args.seed}")
            findings = boxexp.load(trained(graph, taxonomy, args.out / name)).audit()
            kinds = [one.finding for one in findings]
            hits = sum((one.child, one.parent) in moved for one in findings if one.finding == "suspect")
            counts = len(taxonomy.edges), len(moved), len(kinds), kinds.count("suspect"), kinds.count("missing"), hits
            print(path.stem, move, *counts, sep="\t", flush=True)


if __name__ == "__main__":
    main()
