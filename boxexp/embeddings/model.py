"""A trained model of a fixed set of names. It answers from the embeddings alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from boxexp.box import HardIntersection, HardVolume
from boxexp.embeddings.names import Names
from boxexp.embeddings.provenance import Provenance
from boxexp.embeddings.relatives import Relatives
from boxexp.errors import require
from boxexp.geometries import Geometry, LogContainment
from boxexp.geometries.geometry import Regions
from boxexp.geometries.learned import TorchScore, in_numpy, learned_arrays, learned_numbers, load_learned, snapshot
from boxexp.geometries.scores import Score
from boxexp.runs.descriptions import describe, is_available, rebuild
from boxexp.runs.migration import with_one_threshold
from boxexp.runs.storage import Arrays, Description, SavedModel, require_shape

_NUMBERS_AT_ONCE = 1 << 18
_DESCRIPTION = {
    **dict.fromkeys(["labels", "aliases", "codes", "definitions?", "obsolete?", "synonyms?", "translations?"], dict),
    **{key: {"_target_": str} for key in ("geometry", "score")},
    "names": list,
    "wrong_pairs?": int | None,
    "provenance?": {"protocol": str, "fingerprint": str},
}
_OWN_ARRAYS = ("threshold", "calibration", "trained_on")

# How exact boxes score. Corners are integers below 2 ** 24, so a box that sticks out loses over 5e-8 of its volume.
NESTING, NESTED = LogContainment(HardIntersection(), HardVolume()), -1e-9

Rows = NDArray[np.int64]
Scores = NDArray[np.float64]


class Match(NamedTuple):
    name: str
    score: float


class Calibration(NamedTuple):
    """What validation found at the model's threshold.

    Precision and recall are of its lists of ancestors, on children that did not choose the threshold. With a
    `score_weight`, a node has one parent: the candidate whose depth, plus its score times that, is the largest.
    """

    precision: float
    recall: float
    score_weight: float | None = None


@dataclass(frozen=True)
class GraphModel(SavedModel):
    """A trained model of a fixed set of names, as `boxexp.load` returns for a graph.

    Wherever a name is asked for, a label will do. `model[name]` is its box or point in NumPy, and `name in model`
    works. Each list has tuples (name, score). One `threshold` decides which pairs hold and what is listed.
    """

    index: Names = field(repr=False)
    geometry: Geometry
    arrays: Arrays = field(repr=False)  # the geometry's, with a row for each name
    scorer: Score
    threshold: float  # a pair holds if it scores at least this
    constants: dict[str, float]  # the geometry's, which can be exported even if it is not trusted
    calibration: Calibration | None = None  # an exact model needs none, and one of release 0.1 has none
    wrong_pairs: int | None = None  # how many `embed` left; None for a learned model, and in release 0.1
    directed: bool = False  # true if it is known to have been trained with directions
    provenance: Provenance | None = field(default=None, repr=False)
    learned: Arrays = field(default_factory=dict, repr=False)  # the numbers inside the geometry and the score
    inferred: bool = False  # true if its data had no directions, and training guessed them

    @classmethod
    def of(
        cls, names: Names | Iterable[str], geometry: Geometry, regions: Regions, score: Score, threshold: float
    ) -> Self:
        """Makes a model from `regions` in NumPy, with a row for each name."""
        arrays = {name: np.asarray(array, np.float32) for name, array in geometry.arrays(regions).items()}
        index = names if isinstance(names, Names) else Names(list(names))
        learned = learned_arrays({"geometry": geometry.stored(), "score": score})
        geometry, score = _for_numpy(geometry, score)
        return cls(index, geometry, arrays, score, threshold, _constants(geometry), learned=learned)

    def state(self) -> tuple[Description, Arrays]:
        require(self.arrays.keys().isdisjoint(_OWN_ARRAYS), f"A geometry cannot name an array any of {_OWN_ARRAYS}.")
        parts: Description = {
            "geometry": describe(self.geometry.stored()),
            "constants": self.constants,
            "score": describe(self.scorer.score if isinstance(self.scorer, TorchScore) else self.scorer),
            "wrong_pairs": self.wrong_pairs,
            "directed": self.directed,
            "inferred": self.inferred,
        }
        arrays = self.arrays | self.learned | {"threshold": np.array([self.threshold], np.float64)}
        if self.calibration:
            arrays["calibration"] = np.array([number for number in self.calibration if number is not None])
        if self.provenance:
            parts["provenance"] = {"protocol": self.provenance.protocol, "fingerprint": self.provenance.fingerprint}
            arrays["trained_on"] = self.provenance.pairs
        return parts | {"arrays": list(self.arrays)} | self.index.as_json(), arrays

    @classmethod
    def from_state(cls, description: Description, arrays: Arrays, trust: bool, allowed: Any = ()) -> Self:
        require_shape(description, _DESCRIPTION)
        learned = {name: arrays.pop(name) for name in list(arrays) if name.startswith("learned.")}
        parts = {name: rebuild(description[name], trust, allowed) for name in ("geometry", "score")}
        load_learned({name: part for name, part in parts.items() if is_available(part)}, learned)
        geometry, scorer = _for_numpy(parts["geometry"], parts["score"])

        names, arrays = Names.from_json(description), with_one_threshold(arrays)
        threshold, calibration, pairs = (arrays.pop(name, None) for name in _OWN_ARRAYS)
        require({len(array) for array in arrays.values()} == {len(names.ids)}, "Its files do not match.")
        order, constants = description.get("arrays"), description.get("constants")
        if isinstance(geometry, Geometry):  # and not a stand-in for one that is not trusted
            expected = geometry.arrays(geometry(np.zeros((1, geometry.width))))
            shapes = [{name: array.shape[1:] for name, array in some.items()} for some in (arrays, expected)]
            require(shapes[0] == shapes[1], "Its files do not match.")
            order, constants = list(expected), _constants(geometry)
        arrays = {name: arrays[name] for name in order or arrays}  # the file forgets their order
        return cls(
            names,
            geometry,
            arrays,
            scorer,
            np.asarray(threshold).item(),
            constants or {},
            None if calibration is None else Calibration(*calibration.tolist()),
            description.get("wrong_pairs"),
            description.get("directed", False),
            None if pairs is None else Provenance(pairs=pairs, **description["provenance"]),
            learned,
            description.get("inferred", False),
        )

    def sample_scores(self) -> np.ndarray:
        return self.score_rows(*self.sample_pairs())

    def sample_pairs(self) -> Rows:
        """(2, pairs) of rows."""
        return np.random.default_rng(0).integers(len(self.names), size=(2, 200))

    @property
    def symmetric(self) -> bool:
        """Whether the scorer has no direction, so that every answer takes it from the depths."""
        return getattr(self.scorer, "symmetric", False)

    @property
    def is_exact(self) -> bool:
        """Whether a pair holds just when its boxes nest, as `embed` makes them."""
        return (self.scorer, self.threshold) == (NESTING, NESTED)

    @property
    def embeddings(self) -> Regions:
        """The regions of all the nodes, in NumPy and float32, with a row for each name."""
        return self.geometry.from_arrays(self.arrays)

    @property
    def defects(self) -> list[str]:
        return self.geometry.defects(self.embeddings) if isinstance(self.geometry, Geometry) else []

    @property
    def names(self) -> list[str]:
        """The names of all the nodes."""
        return self.index.ids

    @property
    def labels(self) -> dict[str, str]:
        """The readable label of each name that has one."""
        return self.index.labels

    def __getitem__(self, names: str | Iterable[str]) -> Regions:
        """The region of a name, or of several."""
        rows = self.index.find_all(names)
        return self.geometry.map(lambda array: array[rows], self.embeddings)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.index.has(name)

    def score(self, child: str | Iterable[str], parent: str | Iterable[str]) -> Scores:
        """How well each child fits under its parent; higher is better. One name goes with any number."""
        score = self.listing_scores if self.directed else self.score_rows
        return score(*self._paired(child, parent))[()]

    def holds(
        self, child: str | Iterable[str], parent: str | Iterable[str], threshold: float | None = None
    ) -> NDArray[np.bool_]:
        """Whether each parent is among the `ancestors` of its child. No node lies under itself."""
        child, parent = (names if isinstance(names, str) else _listed(names) for names in (child, parent))
        children, parents = self._paired(child, parent)
        apart = children != parents
        if self.index.aliases:  # the members of a merged cycle share a row, and do lie under each other
            are_members = np.vectorize(lambda a, b: a != b and {a, b} <= self.index.rows.keys(), [bool])
            apart = apart | are_members(np.array(child, object), np.array(parent, object))
        return (apart & self._reach(self.listing_scores(children, parents), threshold))[()]

    def ancestors(self, name: str, threshold: float | None = None) -> list[Match]:
        """What `name` lies in: the best score first and, among equals, the narrowest."""
        row = self.index.find(name)
        return self._matches(self.listing_scores(row, self._all), -self.depths, threshold, row)

    def descendants(self, name: str, threshold: float | None = None) -> list[Match]:
        """What lies in `name`: the best score first and, among equals, the broadest."""
        row = self.index.find(name)
        return self._matches(self.listing_scores(self._all, row), self.depths, threshold, row)

    def both(self, first: str, second: str, threshold: float | None = None) -> list[Match]:
        """What lies in both, with the lesser of its two scores."""
        rows = self.index.find(first), self.index.find(second)
        return self._matches(
            np.minimum(*(self.listing_scores(self._all, row) for row in rows)), self.depths, threshold, *rows
        )

    def parents(self, name: str, threshold: float | None = None) -> list[Match]:
        """The nodes directly above `name`: the best score first and, among equals, by name."""
        relatives, row = self._relatives(threshold), self.index.find(name)
        parents = relatives.parents(row)
        return self._best_first(parents, self.score_rows(row, parents))

    def children(self, name: str, threshold: float | None = None) -> list[Match]:
        """The nodes that have `name` as a parent, in the same order."""
        relatives, row = self._relatives(threshold), self.index.find(name)
        children = relatives.children(row)
        return self._best_first(children, self.score_rows(children, row))

    def siblings(self, name: str, threshold: float | None = None) -> list[Match]:
        """The other children of its parents. The score is the lesser of the two under the best parent they share."""
        scores = np.full(len(self.names), -np.inf)
        for parent in self.parents(name, threshold):
            for child in self.children(parent.name, threshold):
                row = self.index.rows[child.name]
                scores[row] = max(scores[row], min(child.score, parent.score))
        rows = np.setdiff1d(np.flatnonzero(scores > -np.inf), self.index.find(name))
        return self._best_first(rows, scores[rows])

    def common(self, first: str, second: str, threshold: float | None = None) -> list[Match]:
        """Their lowest common ancestors, with the lesser of the two scores. If one lies in the other, it is that."""
        relatives, (one, other) = self._relatives(threshold), self.index.find_all([first, second]).tolist()
        lineages = [np.append(relatives.above(row), row) for row in (one, other)]
        rows = relatives.lowest(np.intersect1d(lineages[0], lineages[1]))
        # How well a node fits under itself says nothing, so the other's score stands for both.
        children = np.where(rows == one, other, one), np.where(rows == other, one, other)
        scores = np.minimum(*(self.score_rows(child, rows) for child in children))
        kept = relatives.chosen(np.zeros_like(rows), rows, scores)
        return self._best_first(rows[kept], scores[kept])

    def nearest(self, name: str, count: int = 10) -> list[Match]:
        """The closest by the geometry's distance, which exact boxes lack. The score is minus the distance."""
        require(count >= 1, f"Ask for at least one neighbour, not {count}.")
        require(
            not self.is_exact,
            "Exact boxes have no distances, so no node is nearest. Ask for its siblings, parents, children, ancestors "
            "or descendants, as in --siblings NAME.",
        )
        row = self.index.find(name)
        distances = self._pairwise(self.geometry.distance, self._all, row)
        order = np.argsort(distances, kind="stable")
        return [Match(self.names[other], -float(distances[other])) for other in order[order != row][:count]]

    @cached_property
    def depths(self) -> Scores:
        """Grows from broad to narrow."""
        return self.geometry.depth(self.precise(self._all))

    def score_rows(self, children: Rows | int, parents: Rows | int) -> Scores:
        """`score`, by row number."""
        return self._pairwise(self.scorer, children, parents)

    def listing_scores(self, children: Rows | int, parents: Rows | int) -> Scores:
        """`score_rows`, except that a score with no direction lists only the shallower node as the ancestor."""
        scores = self.score_rows(children, parents)
        if self.symmetric:
            return np.where(self.depths[children] > self.depths[parents], scores, -np.inf)
        return scores

    def subset(self, rows: Rows) -> Self:
        """A model of just those rows, which scores them as this one does."""
        index = Names([self.names[row] for row in rows], self.labels)
        return replace(self, index=index, arrays={name: array[rows] for name, array in self.arrays.items()})

    @property
    def _all(self) -> Rows:
        return np.arange(len(self.names))

    def precise(self, rows: Rows) -> Regions:
        """The regions of those rows, in float64."""
        return self.geometry.map(lambda array: array[rows].astype(np.float64), self.embeddings)

    def _paired(self, child: str | Iterable[str], parent: str | Iterable[str]) -> tuple[Rows, Rows]:
        children, parents = self.index.find_all(child), self.index.find_all(parent)
        paired = 0 in (children.ndim, parents.ndim) or len(children) == len(parents)
        require(paired, f"There are {children.size} children for {parents.size} parents.")
        return children, parents

    def _reach(self, scores: Scores, threshold: float | None) -> NDArray[np.bool_]:
        return (scores >= (self.threshold if threshold is None else threshold)) & (scores > -np.inf)

    def _pairwise(self, function: Score, left: Rows | int, right: Rows | int) -> Scores:
        lefts, rights = np.broadcast_arrays(left, right)
        values, size = np.empty(lefts.size), _NUMBERS_AT_ONCE // self.geometry.dim
        for start in range(0, lefts.size, size):
            part = slice(start, start + size)
            values[part] = function(self.precise(lefts.flat[part]), self.precise(rights.flat[part]))
        return values.reshape(lefts.shape)

    def _relatives(self, threshold: float | None) -> Relatives:
        require(
            not self.symmetric,
            "This model's score has no direction, so it cannot tell a parent from a child. Ask for the nearest nodes "
            "instead, or train a model with directions, such as experiment=wordnet_box.",
        )
        return Relatives(self, self.threshold if threshold is None else threshold)

    def _best_first(self, rows: Rows, scores: Scores) -> list[Match]:
        order = np.lexsort((self.index.alphabetical(rows), -scores))
        return [Match(self.names[rows[place]], float(scores[place])) for place in order]

    def _matches(self, scores: Scores, ties: Scores, threshold: float | None, *left_out: int) -> list[Match]:
        rows = np.setdiff1d(np.flatnonzero(self._reach(scores, threshold)), left_out)
        return [Match(self.names[row], float(scores[row])) for row in rows[np.lexsort((ties[rows], -scores[rows]))]]


def _for_numpy(geometry: Geometry, score: Score) -> tuple[Geometry, Score]:
    """As a query needs them, with any learned numbers as they are now."""
    geometry, score = in_numpy(geometry), snapshot(score)
    return geometry, TorchScore(score, geometry) if learned_numbers(score) else score


def _constants(geometry: Geometry) -> dict[str, float]:
    return {name: float(value) for name, value in geometry.constants.items()}


def _listed(names: Any) -> Any:
    """An iterator can be read only once. What is no name at all is left for `find` to refuse."""
    return list(names) if isinstance(names, Iterable) else names
