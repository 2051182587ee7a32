"""wordnet_box beside box-embeddings 0.1.0 under the published recipe, on the same pairs and threads.

box-embeddings has needed at least 650 epochs to reach the published F1, so its time is that of 650 epochs at the
speed measured here. With --peer-epochs it trains until it reaches that F1 on validation data, which takes minutes.
"""

import argparse
import time
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory

import torch
from box_embeddings.common.utils import log1mexp, softplus_inverse
from box_embeddings.modules.intersection import HardIntersection
from box_embeddings.modules.volume import SoftVolume
from box_embeddings.parameterizations import MinDeltaBoxTensor

import boxexp
from boxexp.metrics import F1, Predictions
from boxexp.metrics.classification import best_threshold
from scripts.bench.timing import add_threads, fused_step, pairs_a_second, tensors

PUBLISHED_F1, FEWEST_PEER_EPOCHS = 0.903, 650
PUBLISHED_PAIRS = ["data.batch_size=5000", "data.min_batches=1", "data.negatives=2", "data.filter_negatives=false"]


class Peer:
    """The recipe of Patel et al. 2020 for 10% of the closure, at dim 5."""

    def __init__(self, nodes: int) -> None:
        torch.manual_seed(0)
        sides = softplus_inverse(torch.full((nodes, 5), 0.1), beta=10.0)
        self.theta = torch.stack([0.9 * torch.rand(nodes, 5), sides], dim=1).requires_grad_()
        self.optimizer = torch.optim.Adam([self.theta], lr=0.0066)
        self.boxes, self.meet = partial(MinDeltaBoxTensor, beta=10.0), HardIntersection()
        self.log_volume, self.volume = (SoftVolume(logs, volume_temperature=0.391) for logs in (True, False))

    def log_p(self, child: torch.Tensor, parent: torch.Tensor) -> torch.Tensor:
        inner, outer = (self.boxes(self.theta.index_select(0, rows)) for rows in (child, parent))
        return self.log_volume(self.meet(inner, outer)) - self.log_volume(inner)

    def step(self, batch, _: int) -> None:
        child, parent, holds = tensors(batch)
        log_p = self.log_p(child, parent)
        loss = -(log_p[holds].sum() + log1mexp(log_p[~holds].clamp(max=-1e-7)).sum()) / len(holds)
        self.optimizer.zero_grad()
        (loss + 1.735e-3 * self.volume(self.boxes(self.theta)).sum()).backward()
        self.optimizer.step()

    @torch.no_grad()
    def f1(self, examples) -> float:
        scores = [self.log_p(*torch.from_numpy(pairs).long().T).numpy() for pairs in examples]
        return F1()(Predictions(*scores, best_threshold(*scores)))


def train_peer(data, most_epochs: int) -> tuple[int, float, float]:
    """Epochs, validation F1 and seconds, when it reaches the published F1 or runs out of epochs."""
    peer, started = Peer(len(data.split.graph)), time.perf_counter()
    for epoch in range(1, most_epochs + 1):
        for index in range(data.sampler.batches):
            peer.step(data.sampler.batch(epoch - 1, index), 0)
        if epoch % 10 == 0 or epoch == most_epochs:
            f1 = peer.f1(data.split.valid)
            if f1 >= PUBLISHED_F1:
                break
            if epoch % 100 == 0:
                print(f"  box-embeddings, epoch {epoch}: F1 {f1:.1%}", flush=True)
    return epoch, f1, time.perf_counter() - started


def train(overrides: list[str]) -> tuple[float, float]:
    """The seconds of training, with its validation and checkpoints, and the validation F1."""
    with TemporaryDirectory() as folder:
        result = boxexp.train(*overrides, "testing=never", "trainer.enable_progress_bar=false", out=folder)
    return result["seconds"]["train"], result["metrics"]["val/f1"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split-dir", help="the published split (default: one drawn from seed 0)")
    parser.add_argument("--peer-epochs", type=int, default=0, help="the most for which box-embeddings trains")
    add_threads(parser)
    asked = parser.parse_args()
    overrides = ["experiment=wordnet_box", "engine=fused", f"threads={asked.threads}"]
    overrides += [f"data.split_dir='{asked.split_dir}'"] if asked.split_dir else []

    module, data = boxexp.build(*overrides, *PUBLISHED_PAIRS)
    step, peer, sampler = fused_step(module), Peer(len(data.split.graph)), data.sampler
    turns = [
        (pairs_a_second(step, sampler, 500), pairs_a_second(peer.step, sampler, 100), *train(overrides))
        for _ in range(5)
    ]
    ours, theirs, seconds, f1 = map(median, zip(*turns, strict=True))
    peer_seconds = FEWEST_PEER_EPOCHS * len(data.split.train) * (1 + sampler.negatives) / theirs
    print(f"WordNet nouns, dim 5, {sampler.negatives} negatives an edge, {asked.threads} threads")
    print(f"Engine, pairs a second: boxexp {ours:,.0f}; box-embeddings {theirs:,.0f}; {ours / theirs:.1f} times")
    print(f"boxexp trains to a validation F1 of {f1:.1%} in {seconds:.1f} s.")
    fewest = f"{FEWEST_PEER_EPOCHS} epochs, the fewest in which it has reached {PUBLISHED_F1:.1%}"
    print(f"box-embeddings 0.1.0 would take {peer_seconds:.0f} s for {fewest}: {peer_seconds / seconds:.0f} times")
    if asked.peer_epochs:
        epochs, peer_f1, peer_seconds = train_peer(data, asked.peer_epochs)
        print(f"Trained here, it had an F1 of {peer_f1:.1%} after {epochs} epochs and {peer_seconds:.0f} s.")


if __name__ == "__main__":
    main()
