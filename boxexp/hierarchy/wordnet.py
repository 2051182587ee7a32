"""The noun hierarchy of WordNet 3.0, which ships with the package under Princeton's licence."""

import lzma
from functools import lru_cache
from pathlib import Path

import numpy as np

from boxexp.errors import UserError, require, suggestion
from boxexp.hierarchy.edges import Adjacency
from boxexp.hierarchy.graph import Graph

# A line a synset: its name, then how many lines above it each of its parents stands.
NOUNS = Path(__file__).with_name("assets") / "wordnet-nouns.txt.xz"


def nouns() -> Graph:
    """All 82,115 noun synsets, with their hypernyms and instance hypernyms."""
    lines = [line.split() for line in lzma.decompress(NOUNS.read_bytes()).decode().splitlines()]
    edges = [(child, child - int(above)) for child, line in enumerate(lines) for above in line[1:]]
    return Graph([line[0] for line in lines], np.array(edges, np.int32))


@lru_cache(maxsize=2)  # for the jobs of a sweep
def benchmark(subtree: str | None = None) -> Graph:
    """What lies below a synset (`mammal` means `mammal.n.01`), or below the root of all nouns.

    As in Ganea et al. 2018 the top is removed, and with it any node that had no other edge.
    """
    graph = nouns()
    top = subtree or "entity"
    name = top if ".n." in top else f"{top}.n.01"
    if name not in graph.names:
        hint = suggestion(name, (other for other in graph.names if other[:2] == name[:2]))
        raise UserError(f"data.subtree: WordNet has no noun {name!r}.{hint}")
    children, layers = Adjacency.of(graph.edges[:, ::-1], len(graph)), [np.array([graph.names.index(name)])]
    while len(layers[-1]):
        layers.append(children.leaving(layers[-1])[:, 1])
    below = graph.subgraph(np.unique(np.concatenate(layers[1:])))
    require(len(below.edges), f"data.subtree: there is no hierarchy below {name!r}. Try a broader noun or sense.")
    return below.subgraph(np.unique(below.edges))
