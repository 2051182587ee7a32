"""The ranking metrics, held to a plain implementation that scores one pair at a time."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import boxexp
from boxexp import box, geometries
from boxexp.embeddings import GraphModel, ranking
from boxexp.embeddings import kernel_search as by_kernel
from boxexp.embeddings.ranking import METRICS, Ranking
from boxexp.embeddings.rivals import rank
from boxexp.embeddings.scoring import search_of
from boxexp.embeddings.search import full_scan
from boxexp.geometries.tboxes import TBoxContainment
from boxexp.hierarchy.edges import Adjacency, among
from boxexp.hierarchy.graph import Graph
from boxexp.hyperbolic import EntailmentCones
from boxexp.runs.folder import read_history
from boxexp.tasks.graph.metrics import ground_truth
from boxexp.tasks.graph.splits import closure_split

NODES = 150
EDGES = [(child, (child - 1) // 2) for child in range(1, NODES)] + [
    (child, child // 9) for child in range(50, NODES, 7)
]
SPLIT = closure_split(Graph([f"n{node}" for node in range(NODES)], np.array(EDGES, np.int32)), 10, seed=0)
BOXES, BALL, FLAT = geometries.Boxes(5), geometries.Poincare(3, curvature=2.0), geometries.Euclidean(2)
MODELS = {
    "soft boxes": (BOXES, geometries.LogContainment(box.HardIntersection(), box.SoftVolume(volume_temperature=0.3))),
    "gumbel boxes": (
        BOXES,
        geometries.LogContainment(box.GumbelIntersection(0.01), box.BesselApproxVolume(True, 0.2, 0.01)),
    ),
    "hard boxes": (BOXES, geometries.LogContainment(box.HardIntersection(), box.HardVolume())),
    "cones": (BALL, geometries.ConeSlack(EntailmentCones(BALL.ball, 0.5))),
    "t-boxes": (geometries.TBoxes(5), TBoxContainment()),
    "links": (BALL, geometries.FermiDirac(BALL, 1.0, 0.8)),
    "flat links": (FLAT, geometries.FermiDirac(FLAT)),
    "no kernel": (BALL, geometries.scores.Nearness(BALL)),
} | {
    space.name: (space, geometries.NegativeEnergy(space))
    for space in (geometries.Order(3), geometries.Disks(2), geometries.Lorentz(3), BALL)
}


def drawn(kind, nodes=NODES):
    """Coordinates are on a coarse grid and some nodes coincide, so there are many ties."""
    (geometry, score), rng = MODELS[kind], np.random.default_rng(0)
    vectors = rng.integers(-3, 4, (nodes, geometry.width)) / 2
    if geometry is BOXES:
        sizes = rng.choice([0.05, 1, 4], (nodes, 1))
        vectors = np.hstack([vectors[:, :5] - sizes, vectors[:, :5] + sizes])
    vectors[::10] = vectors[1]
    return GraphModel.of([f"n{node}" for node in range(nodes)], geometry, geometry(vectors), score, 0.0)


def plain(model, masked, held_out):
    ranks, precisions = {}, []
    for child in range(NODES):
        scores, ancestors = (
            model.score_rows(child, np.arange(NODES)),
            SPLIT.graph.closure[SPLIT.graph.closure[:, 0] == child, 1],
        )
        rivals = np.delete(scores, [child, *ancestors])
        known = sorted((a for a in ancestors if (child, a) not in masked), key=lambda a: -scores[a])
        ranks |= {
            (child, a): 1 + (rivals > scores[a] + 1e-10).sum() + (abs(rivals - scores[a]) <= 1e-10).sum() / 2
            for a in known
        }
        precisions += [np.mean([k / (k + ranks[child, a] - 1) for k, a in enumerate(known, 1)])] if known else []
    held = np.array([ranks[tuple(edge)] for edge in held_out])
    rest = {"mrr": (1 / held).mean(), "hits1": (held <= 1).mean(), "hits10": (held <= 10).mean()}
    return {"map": np.mean(precisions), "mean_rank": np.mean([*ranks.values()])} | rest


@pytest.mark.parametrize("kind", MODELS)
def test_the_fast_scores_are_within_their_stated_error(kind):
    model = drawn(kind)
    search, exact = search_of(model), model.score_rows(*np.indices((NODES, NODES)))
    [hits] = search.find(np.arange(NODES), np.full(NODES, -np.inf))
    exact = exact[hits.for_each(np.arange(NODES)), hits.parents]
    assert (by_kernel.kernel_search(model) is None) == (kind == "no kernel")
    assert (np.sort(hits.parents.reshape(NODES, NODES)) == np.arange(NODES)).all()
    assert (np.abs(hits.scores - exact) <= search.slack(exact)).all()
    assert search.error < 0.01


@pytest.mark.parametrize("kind", MODELS)
def test_a_search_that_skips_tiles_gives_the_ranks_and_lists_of_a_full_scan(kind, monkeypatch):
    """Three levels of tiles. A child's ancestors are among the nodes that score best, as in a trained model."""
    monkeypatch.setattr(by_kernel, "HITS_AT_ONCE", 300)
    model, nodes, children = drawn(kind, 1001), np.arange(1001), np.arange(0, 1001, 25)
    scores = model.score_rows(children[:, None], nodes)
    pairs = np.stack([children.repeat(3), np.argsort(-scores)[:, [2, 9, 40]].ravel()], 1).astype(np.int32)
    ancestors, threshold = Adjacency.of(pairs[pairs[:, 0] != pairs[:, 1]], 1001), np.quantile(scores, [0.9]) - 1e-9
    searches = search_of(model), full_scan(lambda some: scores[some // 25], 1001)
    found, expected = (rank(model, search, ancestors, children, threshold) for search in searches)
    assert (found.ranks.tolist(), found.false.tolist()) == (expected.ranks.tolist(), expected.false.tolist())
    assert sorted(found.rivals.tolist()) == sorted(expected.rivals.tolist())
    assert expected.false.any()


@pytest.mark.parametrize("kind", ["soft boxes", "gumbel boxes", "hard boxes", "order"])
def test_ranks_match_the_plain_ones_and_validation_masks_the_test_edges(kind):
    model = drawn(kind)
    found, tested = Ranking(model, ground_truth(SPLIT)), {*map(tuple, SPLIT.test.positives)}
    for part, masked, examples in [("val", tested, SPLIT.valid), ("test", (), SPLIT.test)]:
        expected = plain(model, masked, examples.positives)
        assert {name: getattr(found.part(part), name)() for name in expected} == pytest.approx(expected, abs=1e-12)
    assert (found.ranks % 1 == 0.5).any()


@pytest.mark.parametrize("kind", MODELS)
def test_ancestors_f1_is_that_of_the_lists_of_the_children_that_did_not_choose_the_threshold(kind):
    found = Ranking(model := drawn(kind), ground_truth(SPLIT))
    listed = {
        (child, int(name[1:])) for child in found.reporting for name, _ in model.ancestors(f"n{child}", found.threshold)
    }
    true = {(child, parent) for child, parent in SPLIT.graph.closure if child in found.reporting}
    assert len(found.reporting) == NODES // 2
    assert found.part("test").ancestors_f1() == pytest.approx(2 * len(listed & true) / (len(listed) + len(true)))
    assert found.part("test").map() == pytest.approx(plain(model, (), SPLIT.test.positives)["map"], abs=1e-3)


@pytest.mark.parametrize("noise", [0.01, 0.15, 0.3, 9])
def test_leaving_out_the_lowest_cuts_does_not_change_the_threshold(monkeypatch, noise):
    """A node has a coordinate for itself and for each ancestor. With more noise, other cuts win."""
    vectors, geometry = np.eye(NODES), geometries.Order(NODES)
    vectors[*SPLIT.graph.closure.T] = 1
    vectors += np.random.default_rng(0).normal(0, noise, vectors.shape)
    model = GraphModel.of(SPLIT.graph.names, geometry, geometry(vectors), geometries.NegativeEnergy(geometry), 0.0)
    expected = Ranking(model, ground_truth(SPLIT))
    monkeypatch.setattr(ranking, "QUICK_PAIRS", 0)
    found = Ranking(model, ground_truth(SPLIT))
    assert (found.threshold, found.ranks.tolist()) == (expected.threshold, expected.ranks.tolist())


def test_nothing_under_val_changes_with_the_score_of_a_test_edge():
    tested = {*map(tuple, SPLIT.test.positives)}
    table = np.random.default_rng(0).normal(size=(NODES, NODES)) + 2 * among(
        np.indices((NODES, NODES), np.int32).reshape(2, -1).T, SPLIT.graph.closure
    ).reshape(NODES, -1)

    def measured(bonus):
        scores = table + bonus * np.array([[(c, p) in tested for p in range(NODES)] for c in range(NODES)])
        score = lambda child, parent: child.new_tensor(scores)[child[:, 0].long(), parent[:, 0].long()]  # noqa: E731
        found = Ranking(
            GraphModel.of(SPLIT.graph.names, geometries.Euclidean(1), np.arange(NODES)[:, None], score, 0),
            ground_truth(SPLIT),
        )
        return [
            {name: getattr(found.part(part), name)() for name in METRICS} | {"threshold": found.threshold}
            for part in ("val", "test")
        ]

    (val, test), (val_again, other_test) = measured(-9), measured(9)
    assert val == val_again
    assert (test["hits1"], other_test["hits1"], test["sibling_f1"]) == (0, 1, 0)


def test_a_constant_score_ranks_half_way_and_nan_is_refused():
    constant = GraphModel.of(
        SPLIT.graph.names, BOXES, BOXES(np.tile(np.arange(10.0), (NODES, 1))), MODELS["soft boxes"][1], 0.0
    )
    found = Ranking(constant, ground_truth(SPLIT))
    ancestors = np.bincount(SPLIT.graph.closure[:, 0])[found.pairs[:, 0]]
    assert (found.ranks == 1 + (NODES - 1 - ancestors) / 2).all()
    constant.arrays["z"][NODES - 1] = np.nan  # a leaf, which is only ever a rival
    with pytest.raises(ValueError, match="NaN"):
        Ranking(constant, ground_truth(SPLIT))


@pytest.mark.parametrize("strays", [0, 1])
def test_lists_are_right_when_the_ancestors_tie_and_their_rivals_score_only_just_lower(strays):
    """A node has a small coordinate for itself and for each ancestor. A stray lies far outside them all."""
    vectors, geometry, truth = np.eye(NODES) / 100, geometries.Order(NODES), ground_truth(SPLIT)
    vectors[*SPLIT.graph.closure.T] = 1 / 100
    vectors[:, 0] = 1
    vectors[[leaf for leaf in truth.order[::2] if leaf >= NODES // 2][:strays], 0] = 0
    model = GraphModel.of(SPLIT.graph.names, geometry, geometry(vectors), geometries.NegativeEnergy(geometry), 0.0)
    assert Ranking(model, truth).part("test").ancestors_f1() == 1


def test_sibling_negatives_are_ten_false_parents_with_the_siblings_first():
    truth = ground_truth(SPLIT)
    pairs = ranking._sibling_pairs(np.array([[20, 1], [21, 1]], np.int32), truth.views["val"], truth)
    assert (len({*map(tuple, pairs)}), among(pairs, SPLIT.graph.closure).any()) == (20, False)
    assert (19 in pairs[:10, 1], 22 in pairs[10:, 1]) == (True, True)


def test_a_large_graph_is_sampled_alike_for_every_model_and_all_scores_the_rest(monkeypatch):
    monkeypatch.setattr(ranking, "SAMPLED_PAIRS", 0)
    monkeypatch.setattr(ranking, "FEWEST_SAMPLED", 40)
    ranked = partial(Ranking, drawn("order"), ground_truth(SPLIT))
    some, every = ranked(), ranked(every=True, threshold=-0.1)
    assert (len(some.sample), len(some.reporting), len(every.sample), len(every.reporting)) == (
        40,
        20,
        NODES,
        NODES - 20,
    )
    assert (some.sample == Ranking(drawn("cones"), ground_truth(replace(SPLIT, train=SPLIT.train[:9]))).sample).all()
    assert every.part("test").map() == pytest.approx(plain(drawn("order"), (), SPLIT.test.positives)["map"])


def test_they_agree_with_gensims_where_the_definitions_do():
    """gensim counts a child as its own rival, so it is taken away. Random points have no ties."""
    evaluation = pytest.importorskip("gensim.models.poincare").ReconstructionEvaluation
    vectors = np.random.default_rng(0).normal(size=(NODES, 3))
    model, ranks, precisions = GraphModel.of(SPLIT.graph.names, BALL, BALL(vectors), MODELS["poincare"][1], 0.0), [], []
    for child in range(1, NODES):
        distances = -model.score_rows(child, np.arange(NODES))
        distances[child] = np.inf
        theirs = evaluation.get_positive_relation_ranks_and_avg_prec(
            distances, SPLIT.graph.closure[SPLIT.graph.closure[:, 0] == child, 1]
        )
        ranks, precisions = ranks + theirs[0], [*precisions, theirs[1]]
    ours = Ranking(model, ground_truth(SPLIT)).part("test")
    assert (ours.mean_rank(), ours.map()) == pytest.approx((np.mean(ranks), np.mean(precisions)))


@pytest.mark.slow
def test_a_ranking_metric_chooses_the_epoch_and_is_otherwise_measured_once(train, mammals_file):
    short = "experiment=wordnet_box", f"data.path={mammals_file}", "trainer.max_epochs=5", "schedule.validate_every=2"
    usual, ranked = train(*short), train(*short, "monitor=val/mean_rank")
    assert {f"{part}/{name}" for part in ("val", "test") for name in METRICS} <= set(usual.metrics)
    assert not any("val/mean_rank" in row for row in read_history(usual.folder))
    ranks = [row["val/mean_rank"] for row in read_history(ranked.folder) if "val/mean_rank" in row]
    assert (len(ranks), ranked.metrics["val/mean_rank"]) == (4, min(ranks))
    assert boxexp.load(usual.folder).threshold > usual.result["f1_threshold"]
