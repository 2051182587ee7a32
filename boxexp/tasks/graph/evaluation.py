"""Judging a saved model on the split that trained it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from boxexp.embeddings import GraphModel
from boxexp.embeddings.evaluation import measure
from boxexp.embeddings.provenance import Provenance, pair_keys
from boxexp.errors import UserError, require
from boxexp.metrics.classification import best_threshold
from boxexp.runs.folder import read_result
from boxexp.tasks.graph.metrics import (
    GraphPredictions,
    all_pairs_f1,
    degree_baseline,
    ground_truth,
    own_metrics,
    score_examples,
)
from boxexp.tasks.graph.splits import Split
from boxexp.training.reopening import stored_datamodule, stored_task


def evaluate(model: GraphModel, split: Split, every: bool) -> dict[str, Any]:
    """As its run was tested, with the held-out edges."""
    require(split.graph.names == model.names, "The data has changed since that run. Give it with --truth.")
    ranked = measure(model, ground_truth(split), every, split.directed) if split.graph.directed else {}
    return _on_held_out_pairs(model, split) | ranked


def _on_held_out_pairs(model: GraphModel, split: Split) -> dict[str, float]:
    """The figures of a run that need no ranks."""
    pairs = split.test or split.valid
    validated = score_examples(model, split, split.valid)
    threshold = model.threshold if model.is_exact else best_threshold(*validated)
    positives, negatives = score_examples(model, split, pairs)
    predictions = GraphPredictions(positives, negatives, threshold, model, pairs, split, lambda: None, lambda: model)
    measured = {name: metric(predictions) for name, metric in own_metrics(split).items() if not metric.costly}
    if not split.directed:
        return measured | (degree_baseline(split, pairs) if split.test else {})
    return measured if model.is_exact else measured | {"all_pairs_f1": all_pairs_f1(model, split)}


def recovered_provenance(run: Path, split: Split) -> Provenance | None:
    """Of a model of release 0.2 or 0.1, which stored none. Its data must be this `split`, or still be at hand."""
    with suppress(UserError):
        result = read_result(run)
        if result["config"].get("start_from") in (None, "exact"):
            fingerprint = result["data"]["fingerprint"]
            if fingerprint != split.summary["fingerprint"]:
                split = stored_datamodule(run, stored_task(run, trust=False)).split
            return Provenance(result["protocol"], fingerprint, pair_keys(split.graph.names, split.train))
    return None
