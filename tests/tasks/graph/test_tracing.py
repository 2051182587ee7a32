"""Traced programs, held to autograd."""

import math

import numpy as np
import pytest
import torch
from torch.nn import functional

from boxexp.kernels.programs import program_scores
from boxexp.kernels.tiles import aligned_zeros
from boxexp.tasks.graph.engines import tracing
from boxexp.tasks.graph.engines.tracing import Untraceable, require_faithful, trace

UNARY = ["neg", "reciprocal", "rsqrt", "abs", "sign", "sqrt", "exp", "expm1", "log", "log1p", "relu", "sigmoid"]
UNARY += ["sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "asin", "acos", "atan", "square", "log2", "log10"]
ELEMENTWISE = {name: lambda a, _, name=name: getattr(torch, name)(a) for name in UNARY}
ELEMENTWISE |= {name: getattr(torch, name) for name in ("add", "sub", "mul", "div", "maximum", "minimum", "logaddexp")}
ELEMENTWISE |= {f"power {power}": lambda a, _, power=power: a**power for power in (-2, -0.5, 1, 1.5, 3, 0.3, 10)}
ELEMENTWISE |= {
    "atan2": torch.atan2,
    "of two": lambda a, _: 2**a,
    "from one": lambda a, _: 1 - a,
    "softplus": lambda a, _: functional.softplus(a, beta=2),
    "logsigmoid": lambda a, _: functional.logsigmoid(a),
    "leaky": lambda a, _: functional.leaky_relu(a),
    "scaled": lambda a, b: a.sub(b, alpha=2),
    "clip": lambda a, b: a.clip(-1, 2) + b.clamp_min(0) + b.clamp_max(1),
    "masks": lambda a, b: torch.where((a > 0) & (b <= 1) | ~(a >= b) & (a != 1), a, 3 * b),
    "a mask as a number": lambda a, b: (a < b).float() * a + a.masked_fill(a == b, 2),
}
ALONG_AXES = {
    "reductions": lambda a, b: a.prod(-1) + b.mean(-1) + (a - b).amax(-1) + a.amin(1) * b.logsumexp(-1),
    "norms": lambda a, b: sum(torch.linalg.norm(a - b, order, -1) for order in (1, 2, math.inf)),
    "moves": lambda a, b: (torch.cat([a[:, 1:], b[:, :1]], -1) * torch.stack(b.unbind(-1)[::-1], 1).flip(1)).sum(-1),
    "products": lambda a, b: torch.einsum("ij,ij->i", a, b @ torch.ones(3, 3).triu().to(b)) + a @ b.new_ones(3),
    "distance": functional.pairwise_distance,
    "softmax": lambda a, b: (a.softmax(-1) * b).sum(-1),
    "all and any": lambda a, b: torch.where((a > b).all(-1) | ~(a < 1).any(-1), a[:, 0], b[:, 1]),
    "scans": lambda a, b: (a.cumsum(-1) * b.roll(1, -1)).sum(-1),
    "outer": lambda a, b: (a[:, None] * b[..., None]).tanh().sum((1, 2)),
    "constants": lambda a, b: (a * torch.arange(3)).sum(-1) + b[..., 2] * a.shape[-1],
    "in place": lambda a, b: a.clone().mul_(b).add_(1).sum(-1),
    "detached": lambda a, b: (a.detach() * b + b - b.detach()).sum(-1),
    "a parameter itself": lambda a, _: a[:, 1],
}


def run(formula, children, parents, labels=1):
    """Scores and gradients, by a program and by autograd in float64."""
    (pairs, width), table = children.shape, aligned_zeros(2 * len(children), 8)
    table[:, :width] = np.concatenate([children, parents])
    scores, gradients, ends = aligned_zeros(1, pairs), aligned_zeros(2 * pairs, 8), np.arange(2 * pairs, dtype=np.int32)
    program_scores(table, ends.reshape(2, -1), scores + labels, trace(formula, width), scores, gradients, 2)
    vectors = torch.tensor(table[:, :width]).double().requires_grad_()
    expected = formula(*vectors.chunk(2))
    expected.sum().backward()
    return (scores[0], expected.detach().float()), (gradients[:, :width], vectors.grad.float())


@pytest.mark.parametrize("name", ELEMENTWISE)
def test_each_operation_has_the_value_and_slope_that_it_has_in_torch(name):
    usual = np.random.default_rng(0).normal(size=12) * np.logspace(-3, 1, 12)
    a, b = (grid.reshape(-1, 1) for grid in np.meshgrid(*[[*usual, 0, 1, -1, 2]] * 2))
    for ours, theirs in run(lambda a, b: ELEMENTWISE[name](a, b)[:, 0], a, b):
        np.testing.assert_allclose(ours, theirs, rtol=2e-5, atol=3e-7)


@pytest.mark.parametrize("name", [*UNARY, "softplus", "maximum", "logaddexp"])
def test_no_overflow_or_nan_is_hidden(name):
    a = np.resize([math.nan, 1e-39, 1e-20, -1e-20, 70, -70, 200, -200, 1e15, -1e15], (64, 1))
    ours, theirs = run(lambda a, b: ELEMENTWISE[name](a, b)[:, 0], a, np.roll(a, 1))[0]
    np.testing.assert_allclose(ours, theirs, rtol=2e-5, atol=1e-43)


@pytest.mark.parametrize("name", ALONG_AXES)
def test_operations_along_axes(name):
    a, b = np.random.default_rng(0).normal(size=(2, 128, 3))
    a[0], a[1, 0], b[2] = b[0], 0, 1  # ties and zeros
    for ours, theirs in run(ALONG_AXES[name], a, b):
        np.testing.assert_allclose(ours, theirs, rtol=2e-5, atol=2e-6)


def test_a_void_pair_scores_zero_whatever_the_formula_gives():
    (ours, theirs), _ = run(lambda a, b: (a - b).log()[:, 0], *np.zeros((2, 64, 1)), labels=0)
    assert theirs.isinf().all()
    assert not ours.any()


def clipping(a, b):
    a.register_hook(lambda slope: slope.clamp(-100, 100))
    return (a * b).sum(-1)


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        (lambda a, b: (a - b).sin().sum(-1), "lack sin"),
        (lambda a, b: a.sum(-1) if (a > 100).any() else b.sum(-1), "branches"),
        (lambda a, b: (a * b.sum().item()).sum(-1), "branches"),
        (lambda a, b: (a - b + 1e-9 * torch.randn(a.shape)).sum(-1), "random"),
        (lambda a, b: (a.double() - b).sum(-1), "float32"),
        (lambda a, b: (a - b.mean(0)).sum(-1), "other scores"),
        (lambda a, b: (a - b).sum(-1) / len(a), "other scores"),
        (lambda a, b: (a - b).sum(), "other scores"),
        (lambda a, b: (a * torch.from_numpy(np.sin(b.detach().numpy()))).sum(-1), "outside torch"),
        (lambda a, b: (a - b).max(-1).values, "though they have amax"),
        (clipping, "or gradients"),
        (lambda a, b: sum((a - b * number).sum(-1) for number in range(100)), "over 300 steps"),
    ],
)
def test_what_no_program_can_do_is_refused_and_draws_no_random_number(formula, reason, monkeypatch):
    monkeypatch.setattr(tracing, "MOST_STEPS", 300)
    state = torch.get_rng_state()
    with pytest.raises(Untraceable, match=reason):
        require_faithful(trace(formula, 3), formula, 3)
    assert state.equal(torch.get_rng_state())
