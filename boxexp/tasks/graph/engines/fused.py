"""The fused engine: `GraphNetwork.loss`, its gradient and Adam's step, in compiled kernels on the CPU."""

from typing import Any

import numba
import numpy as np
import torch

from boxexp.arrays import Learned
from boxexp.encoders import GraphEncoder
from boxexp.geometries import Boxes
from boxexp.geometries.learned import learned_settings
from boxexp.kernels import box_penalties, point_losses, rows
from boxexp.kernels.box_scores import BoxScore, box_scores
from boxexp.kernels.lanes import BLOCK
from boxexp.kernels.score_losses import SOFTMAX, Loss, score_losses, softmax
from boxexp.kernels.tiles import aligned_zeros, padded
from boxexp.objectives import UHCone
from boxexp.tasks.graph.engines import kernel_settings
from boxexp.tasks.graph.engines.adoption import AdoptedParameter
from boxexp.tasks.graph.engines.propagation import Propagation
from boxexp.tasks.graph.network import GraphNetwork
from boxexp.tasks.graph.sampler import Batch
from boxexp.training.optimizers import LazyAdam

_ROWS_A_THREAD = 1024  # fewer take less time than waking a thread does, and on a busy machine far less


def set_kernel_threads(count: int) -> int:
    """Gives the count that the kernels had before."""
    threads = torch.get_num_threads()
    before = numba.get_num_threads()
    numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
    torch.set_num_threads(threads)  # Numba's first call sets the OpenMP count, which torch shares, to every core
    return before


class FusedEngine:
    """Works in place on the encoder's table and the optimiser's moments, so either engine can resume a checkpoint."""

    name = "fused"

    def __init__(self, network: GraphNetwork, optimizer: torch.optim.Optimizer) -> None:
        self._network, self._optimizer, self._penalty = network, optimizer, kernel_settings.penalty(network)
        self._every_row = not isinstance(optimizer, LazyAdam) or network.penalizes_every_row
        set_kernel_threads(torch.get_num_threads())  # the benchmarks use an engine with no module to do it
        self._threads = numba.get_num_threads()
        self._stride, self._most_pairs = padded(network.geometry.width, BLOCK), 0

    def adopt_state(self) -> None:
        """Moves the table and any learned temperature into the padded arrays that the kernels need."""
        network, encoder, stride = self._network, self._network.encoder, self._stride
        self._rows = AdoptedParameter(next(encoder.parameters()), self._optimizer)
        self._propagation = Propagation(encoder, stride, self._threads) if isinstance(encoder, GraphEncoder) else None
        self._table = self._propagation.vectors if self._propagation else self._rows.weights  # what the losses read
        self._marks = np.zeros((network.nodes, 2), np.int32)
        network.last_paid = torch.from_numpy(self._marks)[:, 0].copy_(network.last_paid)
        self.temperatures: dict[Learned, tuple[AdoptedParameter, rows.Touched]] = {}
        for learned in self._learned_temperatures():
            gradient = rows.Touched.empty(1, 1, BLOCK)
            gradient.counts[0] = 1
            self.temperatures[learned] = AdoptedParameter(learned.parameter, self._optimizer), gradient

    def _learned_temperatures(self) -> set[Learned]:
        return {one for one in learned_settings(self._network.score).values() if one.parameter.requires_grad}

    def read_settings(self, warming_up: bool, batches: int = 1) -> None:
        """Those of the objective, which stay as they are for so many batches."""
        network, objective = self._network, self._network.objective
        if isinstance(network.geometry, Boxes):
            self._parameterization = kernel_settings.parameterization(network)
            self._loss = kernel_settings.score_loss(objective)
            self._given_temperatures: list[Any] = kernel_settings.temperatures(network)
            self._score = self._box_score()
            return
        self._terms = kernel_settings.point_terms(network, warming_up)
        has_levels = isinstance(objective, UHCone) and not warming_up
        self._levels = np.asarray(objective.levels) if has_levels else np.zeros(network.nodes, np.float32)

    def _box_score(self) -> BoxScore:
        present = [float(temperature) for temperature in self._given_temperatures]
        return kernel_settings.box_score(self._network, present, learns=bool(self.temperatures))

    def _make_room(self, pairs: int) -> None:
        nodes, self._most_pairs = len(self._table), pairs
        work = max(pairs, nodes) if self._every_row or self._propagation else pairs
        self._parts = min(self._threads, max(1, work // _ROWS_A_THREAD))
        set_kernel_threads(self._parts)
        self._losses, self._gradients = aligned_zeros(1, pairs), aligned_zeros(2 * pairs, self._stride)
        self._scores, self._factors = aligned_zeros(4, pairs), np.ones((1, 2 * pairs), np.float32)
        room = nodes if self._every_row else min(nodes, 2 * pairs)
        self.touched = rows.Touched.empty(self._parts, room + 1, self._stride)

    def loss(self, batch: Batch, step: int) -> float:
        """The loss of a batch at a step, counted from 1. It leaves the encoder's `gradient`."""
        if batch.labels.shape[1] > self._most_pairs:
            self._make_room(batch.labels.shape[1])
        if self._propagation:
            self._propagation.forward(self._rows.weights)
            if (offset := self._network.offset) is not None:
                self._table[:, : offset.shape[1]] += offset.numpy()
        loss = self.pair_loss(batch)
        rows.collect(*batch, self._gradients, self._factors, self._marks, step, self._every_row, self.touched)
        loss += self.penalty_loss()
        self.gradient = self._propagation.backward(self.touched) if self._propagation else self.touched
        return loss

    def pair_loss(self, batch: Batch) -> float:
        """Leaves its gradient at all the children, then at all the parents, as `_gradients` times `_factors`."""
        if isinstance(self._network.geometry, Boxes):
            return self._box_loss(batch)
        results = 1 / np.count_nonzero(batch.labels != 0), self._losses, self._gradients, self._parts
        point_losses.pair_losses(self._table, *batch, self._levels, *self._terms, *results)
        return float(self._losses[0, : batch.labels.shape[1]].sum())

    def _box_loss(self, batch: Batch) -> float:
        score, pairs = self._box_score() if self.temperatures else self._score, batch.labels.shape[1]
        results = self._scores, self._gradients, self._parts
        box_scores(self._table, *batch, self._parameterization, score, self._loss.parent_pull, *results)
        loss = self._loss_of_scores(batch, self._loss, score.volume_temperature)
        if self.temperatures:
            slopes = np.einsum("ij,j", self._scores[1:, :pairs], self._factors[0, :pairs]) * [1, 1, 2 * np.euler_gamma]
            for learned, (_, gradient) in self.temperatures.items():
                slope = slopes[[one is learned for one in self._given_temperatures]].sum()
                gradient.sums[0, 0, 0] = slope * Learned.PACE * float(learned)
        return loss

    def _loss_of_scores(self, batch: Batch, loss: Loss, unit: float = 1.0) -> float:
        """Leaves its slopes in `_factors`, for gradients of the scores that are `unit` times the true ones."""
        if loss.kind == SOFTMAX:
            softmax(self._scores, batch.labels, loss, self._losses, self._factors)
        counted = batch.labels > 0 if loss.kind == SOFTMAX else batch.labels != 0
        weight = self._network.objective.weight / np.count_nonzero(counted)
        score_losses(self._scores, batch.labels, loss, weight, unit, self._losses, self._factors)
        return float(self._losses[0, : batch.labels.shape[1]].sum())

    def penalty_loss(self) -> float:
        """Adds its gradient to `touched`."""
        return box_penalties.penalty(self._table, self.touched, *self._penalty) if self._penalty else 0.0

    def step(self, batch: Batch, step: int) -> float:
        """Trains on a batch, at the optimiser's present learning rate. Gives its loss."""
        loss = self.loss(batch, step)
        self._rows.step(self.gradient)
        for parameter, gradient in self.temperatures.values():
            parameter.step(gradient)
        return loss
