import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxexp.errors import UserError
from boxexp.hierarchy import closure, wordnet
from boxexp.hierarchy.edges import among, both_ways
from boxexp.hierarchy.graph import Graph
from boxexp.tasks.graph.datamodule import GraphDataModule
from boxexp.tasks.graph.sampler import PairSampler
from boxexp.tasks.graph.splits import closure_split, link_split

dags = st.sets(st.tuples(st.integers(0, 11), st.integers(0, 11)).filter(lambda e: e[0] > e[1]), min_size=1)


def as_set(edges):
    return set(map(tuple, edges.tolist()))


def named(graph, edges):
    return {(graph.names[child], graph.names[parent]) for child, parent in edges.tolist()}


@pytest.fixture(scope="module")
def mammals():
    return wordnet.benchmark("mammal")


@given(dags, st.permutations(range(12)), st.sampled_from([2, 1 << 22]))
def test_closure_and_reduction_match_networkx(edges, order, slice_size):
    edges = np.array(order, np.int32)[np.array(sorted(edges))]
    reference = nx.DiGraph(edges.tolist())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(closure, "_SLICE", slice_size)
        closed = closure.transitive_closure(edges, 12)
        basic = closure.transitive_reduction(edges, closed, 12)
    assert list(map(tuple, closed.tolist())) == sorted(nx.transitive_closure(reference).edges)
    assert as_set(basic) == set(nx.transitive_reduction(reference).edges)


def test_wordnet_has_the_published_counts():
    split = GraphDataModule().split
    basic = closure_split(split.graph, 0, seed=0).train
    assert (len(split.graph), len(basic), len(split.graph.closure), len(split.train)) == (82114, 84363, 661127, 142039)
    assert [len(pairs) for pairs in (*split.valid, *split.test)] == [28838, 288380] * 2
    assert ("einstein.n.01", "physicist.n.01") in named(split.graph, basic)  # an instance hypernym


@pytest.mark.parametrize(("percent", "edges"), [(0, 1176), (10, 1594), (25, 2222), (50, 3268)])
def test_the_split_of_mammals_follows_the_published_rule(mammals, percent, edges):
    split = closure_split(mammals, percent, seed=0)
    parts = [split.train, split.valid.positives, split.test.positives]
    assert [len(part) for part in parts] == [edges, 209, 209]
    assert len(as_set(np.concatenate(parts)) & as_set(mammals.closure)) == edges + 418
    for positives, negatives in (split.valid, split.test):
        assert not among(negatives, mammals.closure).any()
        assert (negatives[:, 0] != negatives[:, 1]).all()
        assert (negatives[:1045, 0] == positives[:, 0].repeat(5)).all()
        assert (negatives[1045:, 1] == positives[:, 1].repeat(5)).all()


def test_the_seed_decides_the_split_and_the_percentage_does_not_move_the_test(mammals):
    first, again, other = (closure_split(mammals, 10, seed).summary["fingerprint"] for seed in (0, 0, 1))
    assert first == again != other
    np.testing.assert_array_equal(*(closure_split(mammals, percent, 0).test.negatives for percent in (0, 50)))


def test_an_undirected_split_is_symmetric_and_holds_out_both_directions(mammals):
    split = link_split(mammals, 90, seed=0)
    assert as_set(split.train) == as_set(split.train[:, ::-1])
    assert [len(split.train) // 2, len(split.valid.positives), len(split.test.positives)] == [4825, 268, 268]
    for positives, negatives in (split.valid, split.test):
        assert not among(both_ways(positives), split.train).any()
        assert len(negatives) == 2680
        assert not among(negatives, both_ways(mammals.closure)).any()
    assert len(link_split(mammals, 18, seed=0).train) == 2 * 965


def test_the_published_files_hold_our_graph(shared_data, mammals):
    split = GraphDataModule(split_dir=str(shared_data / "wordnet-split"), subtree="mammal", closure_percent=25).split
    assert (len(split.train), len(split.test.negatives)) == (2222, 2090)
    assert named(split.graph, split.graph.closure) == named(mammals, mammals.closure)


@pytest.fixture
def split_dir(tmp_path):
    files = {"vocab": "0\tanimal\n1\tdog\n2\tpug\n", "train_0percent": "0\t1\n1\t2\n"}
    files |= {"valid": "0\t2\n", "test": "0\t2\n", "valid_neg": "2\t0\n", "test_neg": "2\t1\n"}
    for suffix, text in files.items():
        (tmp_path / f"noun_closure.tsv.{suffix}").write_text(text)
    return tmp_path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_split_files_put_the_parent_first_however_they_were_saved(split_dir, encoding):
    for path in split_dir.iterdir():
        path.write_text(path.read_text() + "\n", encoding=encoding, newline="\r\n")
    split = GraphDataModule(split_dir=str(split_dir), closure_percent=0).split
    assert named(split.graph, split.train) == {("dog", "animal"), ("pug", "dog")}


@pytest.mark.parametrize(
    ("text", "words"), [("0\t2\n0\t3\n", "line 2"), ("0\tx\n", "line 1"), ("0\t-1\n", "line 1"), ("", "empty")]
)
def test_a_damaged_split_file_is_named(split_dir, text, words):
    (split_dir / "noun_closure.tsv.valid").write_text(text)
    with pytest.raises(UserError, match=rf"tsv\.valid.*{words}"):
        GraphDataModule(split_dir=str(split_dir), closure_percent=0).prepare_data()


def drawn(sampler, epoch=0):
    batches = [sampler.batch(epoch, index) for index in range(sampler.batches)]
    pairs, labels = (np.concatenate(parts, axis=1) for parts in zip(*batches, strict=True))
    return pairs.T[labels[0] > 0], pairs.T[labels[0] < 0]


@pytest.mark.parametrize("filtered", [False, True])
def test_an_epoch_has_each_edge_once_and_negatives_know_only_the_given_edges(mammals, filtered):
    positives, negatives = drawn(PairSampler(mammals.edges, len(mammals), 500, 10, filtered, seed=0))
    assert sorted(positives.tolist()) == sorted(mammals.edges.tolist())
    kept = negatives == positives.repeat(10, axis=0)
    assert kept.any(axis=1).all()
    assert kept.mean(axis=0) == pytest.approx([0.5, 0.5], abs=0.01)
    assert len(np.unique(negatives[~kept])) > 0.99 * len(mammals)
    assert among(negatives, mammals.edges).any() != filtered
    assert among(negatives, mammals.closure).any()  # the closure is not consulted


def test_batches_depend_on_seed_and_epoch_alone(mammals):
    used, fresh, other = (PairSampler(mammals.edges, len(mammals), 500, 2, True, seed) for seed in (0, 0, 1))
    first = drawn(used, epoch=0)[1]
    np.testing.assert_array_equal(drawn(used, epoch=3)[1], drawn(fresh, epoch=3)[1])
    assert not np.array_equal(first, drawn(used, epoch=3)[1])
    assert not np.array_equal(first, drawn(other, epoch=0)[1])


def test_negative_sampling_ends_on_three_nodes():
    chain = Graph(list("abc"), np.array([[1, 0], [2, 1]], np.int32))
    assert as_set(drawn(PairSampler(chain.closure, 3, 10, 20, True, seed=0))[1]) == {(1, 2), (0, 1)}
    positives, negatives = drawn(PairSampler(both_ways(chain.closure), 3, 10, 20, True, seed=0))
    assert (len(positives), len(negatives)) == (6, 0)
    split = closure_split(chain, 10, seed=0)
    assert split.test is None
    assert as_set(split.valid.negatives) == {(0, 1), (1, 2), (0, 2)}
