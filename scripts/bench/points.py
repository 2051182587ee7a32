"""Pairs a second on undirected WordNet nouns: the fused engine, geoopt, and gensim's PoincareModel."""

import argparse
import os
import time

import geoopt
import torch
from gensim.models.poincare import PoincareModel

import boxexp
from boxexp.objectives import Items, Pairs
from scripts.bench.timing import Step, fused_step, pairs_a_second, tensors

GENSIM_EDGES = 30_000


def geoopt_step(module) -> Step:
    """The same loss, with geoopt's distance and its sparse Riemannian Adam. It has no cones, so those are ours."""
    ball, model = geoopt.PoincareBall(), module.network
    points = geoopt.ManifoldParameter(model.geometry(model.vectors()).detach(), manifold=ball)
    optimizer = geoopt.optim.SparseRiemannianAdam([points], lr=0.01)

    def step(batch, _: int) -> None:
        *ends, holds = tensors(batch)
        child, parent = (torch.nn.functional.embedding(rows, points, sparse=True) for rows in ends)
        odds = (model.link.score.radius - ball.dist(child, parent) ** 2) / model.link.score.temperature
        weights = torch.where(holds, 1.0, model.link.negative_weight)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(odds, holds.float(), weights)
        if model.objective is not model.link:
            loss = loss + model.objective.weight * model.objective(Pairs(child, parent, holds, items=torch.stack(ends)))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    return step


def gensim_pairs_a_second(data, dim: int) -> float:
    """Its own loss, batch size and single thread, for one epoch over a sample of the edges."""
    edges, negatives = data.split.train[:GENSIM_EDGES].tolist(), data.sampler.negatives
    model = PoincareModel(edges, size=dim, negative=negatives, burn_in=0)
    started = time.perf_counter()
    model.train(epochs=1)
    return len(edges) * (1 + negatives) / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--batch-size", type=int, help="edges a batch (default: the experiment's)")
    asked = parser.parse_args()
    threads, batch = asked.threads, [f"data.batch_size={asked.batch_size}"] if asked.batch_size else []
    for objective in ("link", "uhcone"):
        overrides = ["experiment=wordnet_uhcone", "data.subtree=null", f"objective={objective}", f"threads={threads}"]
        module, data = boxexp.build(*overrides, *batch)
        points = module.network.geometry(module.network.vectors().detach())
        module.network.objective.prepare(Items(points.detach, data.split.train, directed=False, warming_up=False))
        ours = pairs_a_second(fused_step(module), data.sampler, 15_000_000 // data.sampler.most_pairs + 1)
        torch.set_num_threads(threads)
        theirs = pairs_a_second(geoopt_step(module), data.sampler, 3_000_000 // data.sampler.most_pairs + 1)
        print(f"{objective}, {threads} threads: boxexp {ours:,.0f}; geoopt {theirs:,.0f}; {ours / theirs:.1f} times")
    print(f"gensim, its own loss, 1 thread: {gensim_pairs_a_second(data, module.network.geometry.dim):,.0f}")


if __name__ == "__main__":
    main()
