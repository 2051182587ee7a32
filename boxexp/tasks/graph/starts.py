"""Where the nodes start: drawn afresh, or taken by name from an earlier run."""

import logging
from collections.abc import Callable

import numpy as np

from boxexp.embeddings.model import GraphModel
from boxexp.embeddings.provenance import LEARNED, STRUCTURE_AWARE, Keys, pair_keys
from boxexp.errors import UserError, require
from boxexp.geometries.geometry import Geometry, Regions
from boxexp.geometries.learned import in_numpy, learned_numbers, learned_settings, member_at
from boxexp.geometries.scores import Score
from boxexp.hierarchy.closure import layers
from boxexp.hierarchy.edges import Adjacency
from boxexp.tasks.graph.splits import Split

log = logging.getLogger(__name__)

MAX_PARAMETERS = 500_000_000

Initializer = Callable[[int, int, np.random.Generator], Regions]  # from the count, the dim and a source of chance


def inherited(earlier: GraphModel, split: Split) -> tuple[str, Keys | None]:
    """The protocol of a run that starts there, and the pairs that have trained its start, if they are known.

    It refuses a model that may have been trained on what the split holds out.
    """
    if earlier.is_exact:
        return STRUCTURE_AWARE, np.empty(0, np.uint64)
    fix = "Start from a run on this split, or hold nothing out with data.closure_percent=100."
    if not earlier.provenance:
        unknown = "start_from: boxexp cannot tell which edges trained that model, and they may be held out here."
        require(not split.test, f"{unknown} {fix}")
        return STRUCTURE_AWARE, None
    protocol, fingerprint, seen = earlier.provenance
    for part, examples in {"test": split.test, "validation": split.valid}.items() if split.test else ():
        leaked = np.isin(pair_keys(split.graph.names, examples.positives), seen)
        count = f"{leaked.sum():,} of the {len(leaked):,} {part} edges"
        require(not leaked.any(), f"start_from: that run has trained on {count} of this one. {fix}")
    continues = protocol == LEARNED and fingerprint == split.summary["fingerprint"]
    return LEARNED if continues else STRUCTURE_AWARE, seen


def inherit_learned(earlier: GraphModel, geometry: Geometry, score: Score) -> None:
    """The numbers inside this geometry and score start as the earlier model has them, if it has the same ones."""
    parts, earlier_score = {"geometry": geometry, "score": score}, vars(earlier.scorer).get("score", earlier.scorer)
    for path, setting in learned_settings(parts).items():
        if value := member_at({"geometry": earlier.geometry, "score": earlier_score}, path):
            setting.start_at(value)
    for path, tensor in learned_numbers(parts).items():
        array = earlier.learned.get(f"learned.{path}")
        if array is not None and array.shape == tensor.shape:
            tensor.data.copy_(tensor.new_tensor(array))


def initial_vectors(
    split: Split, geometry: Geometry, initializer: Initializer | None, earlier: GraphModel | None, seed: int
) -> np.ndarray:
    nodes, rng, geometry = len(split.graph), np.random.default_rng([seed, 2]), in_numpy(geometry)
    too_many = f"{nodes:,} nodes at dim={geometry.dim} is over {MAX_PARAMETERS:,} parameters, which is the limit."
    require(nodes * geometry.width <= MAX_PARAMETERS, too_many)
    start = initializer(nodes, geometry.dim, rng) if initializer else geometry.initial(nodes, rng)
    if initializer and not isinstance(start, type(geometry.initial(1, np.random.default_rng(0)))):
        raise UserError("The initializer is for another geometry.")
    return geometry.invert(_continue_from(earlier, start, geometry, split, rng) if earlier else start)


def _continue_from(
    earlier: GraphModel, fresh: Regions, geometry: Geometry, split: Split, rng: np.random.Generator
) -> Regions:
    """`fresh`, with known nodes where `earlier` has them and new ones inside their parents in training."""
    before, now = (_in_words(space) for space in (earlier.geometry, geometry))
    require(before == now, f"start_from: that run has {before}, and this one has {now}. Make them agree.")
    rows = np.array([earlier.index.rows.get(name, -1) for name in split.graph.names])
    placed = rows >= 0
    require(placed.any(), "start_from: that run shares no name with this data.")
    log.info(f"The model to start from knows {placed.sum():,} of the {len(placed):,} nodes.")

    given = split.graph.edges if split.directed and not split.test else split.train  # the closure hides the parents
    start, parents = geometry.map(np.copy, fresh), Adjacency.of(given, len(rows))
    for name, array in geometry.arrays(start).items():
        array[placed] = earlier.arrays[name][rows[placed]]
    generations = layers(given, len(rows)) if split.directed else [np.arange(len(rows), dtype=np.int32)]
    for nodes in reversed(generations):  # new nodes above known ones
        edges = parents.leaving(nodes[placed[nodes]])
        geometry.place_parents(start, edges[rows[edges[:, 1]] < 0], placed)
    for nodes in generations:
        edges = parents.leaving(nodes[~placed[nodes]])
        geometry.place_children(start, edges[placed[edges[:, 1]]], rng)
        placed[nodes] = True
    return start


def _in_words(geometry: Geometry) -> str:
    constants = "".join(f" geometry.{name}={value:g}" for name, value in geometry.constants.items())
    return f"geometry={geometry.name} dim={geometry.dim}{constants}"
