"""The heads' formulas, against slow ways of computing them."""

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.stats import gumbel_r
from sklearn.metrics import average_precision_score

from boxexp.box import BoxLabelLayer, BoxTensor, GumbelIntersection
from boxexp.hierarchy.graph import Graph
from boxexp.tasks.classification import BoxHead, ConstrainedHead, FlatHead, MaxHead, ProductHead, SoftmaxHead
from boxexp.tasks.classification.heads import LabelSet, Targets
from boxexp.tasks.classification.metrics import METRICS, LabelPredictions
from boxexp.tasks.classification.taxonomy import Labels

DIAMOND = np.array([(1, 0), (2, 0), (3, 1), (3, 2), (4, 1)], np.int32)
DAGS = st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5)).filter(lambda edge: edge[0] > edge[1]), min_size=1)


def head_of(kind, edges=DIAMOND, count=5, seed=0):
    torch.manual_seed(seed)
    head = kind(4, LabelSet(edges, np.full(count, 0.3), np.arange(count)))
    for weight in head.parameters():
        weight.data += torch.randn_like(weight)
    return head, torch.randn(7, 4)


@pytest.mark.parametrize("kind", [MaxHead, ConstrainedHead, ProductHead, BoxHead, SoftmaxHead])
@given(DAGS, st.integers(0, 99))
def test_no_child_is_likelier_than_its_parent(kind, edges, seed):
    child, parent = (edges := np.array(sorted(edges), np.int32)).T
    head, vectors = head_of(kind, edges, 6, seed)
    within, narrowest = head.scores(vectors)
    assert (within[:, child] <= within[:, parent]).all()
    assert (within <= 1).all()
    assert ((narrowest >= 0) & (narrowest <= within + 1e-6)).all()


def test_a_flat_head_ignores_the_hierarchy():
    head, vectors = head_of(FlatHead)
    assert (head(vectors)[:, DIAMOND[:, 0]] > head(vectors)[:, DIAMOND[:, 1]]).any()


def test_a_product_counts_each_ancestor_once():
    head, vectors = head_of(ProductHead)
    own = head.linear(vectors).sigmoid()
    torch.testing.assert_close(head(vectors)[:, 3].exp(), own[:, :4].prod(1))
    narrowest = own[:, 0] * own[:, 2] * (1 - own[:, 1] * own[:, 3])
    torch.testing.assert_close(head.scores(vectors).narrowest[:, 2], narrowest)


def test_the_constrained_loss_is_that_of_the_papers_example():
    """A lies within B. An item of B alone must raise B's own sigmoid, although A's is the larger."""
    head = ConstrainedHead(1, LabelSet(np.array([(0, 1)], np.int32), np.array([0.3, 0.1]), np.arange(2)))
    truth = torch.tensor([[0.0, 1.0]])
    loss = head.loss(torch.zeros(1, 1), Targets(truth, truth))
    loss.backward()
    assert head(torch.zeros(1, 1)).exp().tolist() == [pytest.approx([0.3, 0.3])]
    assert loss.item() == pytest.approx(-np.log(0.7) - np.log(0.1))
    assert head.linear.bias.grad.tolist() == pytest.approx([0.3, -0.9])


def test_the_box_layer_is_the_chance_that_an_item_lies_in_the_intersection_of_gumbel_boxes():
    torch.manual_seed(0)
    layer, vectors = BoxLabelLayer(4, 5, DIAMOND, dim=3, focus=1).double(), torch.randn(2, 7, 4).double()
    layer.corners.data += torch.randn(5, 6)
    with torch.no_grad():
        items, labels, log_p = layer.item_boxes(vectors), layer.label_boxes(), layer(vectors)
    inside = gumbel_r.logcdf(items.z[..., None, :] - labels.z) + gumbel_r.logcdf(labels.Z - items.Z[..., None, :])
    np.testing.assert_allclose(log_p, inside.sum(-1))
    assert (items.z <= items.Z).all()

    own = BoxTensor.from_zZ(layer.corners.detach()[:, :3], -layer.corners.detach()[:, 3:])
    box = own[3]
    for ancestor in nx.descendants(nx.DiGraph(DIAMOND.tolist()), 3):
        box = GumbelIntersection(1.0)(box, own[ancestor])
    torch.testing.assert_close(torch.stack(box.zZ), torch.stack(labels[3].zZ))
    assert torch.autograd.gradcheck(layer, vectors[0].clone().requires_grad_())


@pytest.mark.parametrize(("edges", "words"), [([(0, 5)], "from 0 to 4"), ([(0, 1), (1, 0)], "cycle")])
def test_the_box_layer_refuses_bad_edges(edges, words):
    with pytest.raises(ValueError, match=words):
        BoxLabelLayer(4, 5, edges)


@given(st.integers(0, 999))
def test_auprc_is_scikit_learns_with_ties(seed):
    rng, labels = np.random.default_rng(seed), Labels(Graph([*"abcde"], DIAMOND))
    narrowest, within = labels.narrowest(rng.integers(5, size=(9, 2)).tolist()), rng.random((9, 5)).round(1)
    predictions = LabelPredictions(within, None, None, narrowest, labels)
    expected = average_precision_score(predictions.truth.toarray(), within, average="micro")
    assert METRICS["auprc"](predictions) == pytest.approx(expected)


def test_the_metrics_of_choices():
    labels = Labels(Graph([*"abcde"], DIAMOND))
    truth = labels.narrowest([[3, 0], [4], [2]])
    assert (truth != csr_array(np.eye(5, dtype=bool)[[3, 4, 2]])).nnz == 0
    choices, chances = np.array([[3, 4], [3, 4], [0, 1]]), np.array([[0.9, 0], [0.8, 0], [0.5, 0]])
    values = {name: METRICS[name](LabelPredictions(None, choices, chances, truth, labels)) for name in [*METRICS][1:]}
    shared, chosen, true = 4 + 2 + 1, 4 + 4 + 1, 4 + 3 + 2
    expected = [1 / 3, 2 / 3, 2 * shared / (chosen + true), 2 / 3, 1 / 2]
    assert [*values.values()] == pytest.approx(expected)
