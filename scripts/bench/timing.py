"""What the benchmarks share."""

import argparse
import os
import time
from collections.abc import Callable

import numpy as np
import torch

from boxexp.tasks.graph import GraphModule
from boxexp.tasks.graph.engines.fused import FusedEngine
from boxexp.tasks.graph.sampler import Batch, PairSampler

Step = Callable[[Batch, int], object]


def add_threads(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="with 1, times are CPU time")


def clock_for(threads: int) -> Callable[[], float]:
    """The CPU time of one thread hardly changes on a busy machine."""
    return time.process_time if threads == 1 else time.perf_counter


def tensors(batch: Batch) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Children, parents, and which pairs are edges."""
    real = batch.labels[0] != 0
    child, parent = torch.from_numpy(batch.ends[:, real]).long()
    return child, parent, torch.from_numpy(batch.labels[0, real] > 0)


def fused_step(module: GraphModule) -> Step:
    engine = FusedEngine(module.network, module.build_optimizer())
    engine.adopt_state()
    engine.read_settings(warming_up=False)
    return engine.step


def pairs_a_second(step: Step, sampler: PairSampler, steps: int) -> float:
    """Sampling, loss, gradient and update, over the same first batches for everyone, after three to warm up."""
    pairs, clock = 0, clock_for(torch.get_num_threads())
    for done in range(steps + 3):
        if done == 3:
            pairs, started = 0, clock()
        batch = sampler.batch(*divmod(done, sampler.batches))
        step(batch, done + 1)
        pairs += np.count_nonzero(batch.labels != 0)
    return pairs / (clock() - started)
