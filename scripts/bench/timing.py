"""What the benchmarks share."""

import time
from collections.abc import Callable

import numpy as np
import torch

from boxexp.data.sampling import Batch, PairSampler
from boxexp.tasks.graph import GraphTask

Step = Callable[[Batch, int], object]


def tensors(batch: Batch) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Children, parents, and which pairs are edges."""
    real = batch.labels[0] != 0
    child, parent = torch.from_numpy(batch.ends[:, real]).long()
    return child, parent, torch.from_numpy(batch.labels[0, real] > 0)


def fused_step(task: GraphTask) -> Step:
    def step(batch: Batch, number: int) -> None:
        task.fused.loss(batch, number, warming_up=False)
        task.fused.update(number, 1.0)

    return step


def pairs_a_second(step: Step, sampler: PairSampler, steps: int) -> float:
    """Sampling, loss, gradient and update, over the same first batches for everyone, after three to warm up."""
    pairs = 0
    for done in range(steps + 3):
        if done == 3:
            pairs, started = 0, time.perf_counter()
        batch = sampler.batch(*divmod(done, sampler.batches))
        step(batch, done + 1)
        pairs += np.count_nonzero(batch.labels != 0)
    return pairs / (time.perf_counter() - started)
