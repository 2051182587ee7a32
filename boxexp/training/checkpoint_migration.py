"""Reading a checkpoint of format 1, whose module kept the history, the best weights and the fused engine's state."""

import math
from typing import Any

import torch

from boxexp.training.optimizers import MOMENTS, LazyAdam


def _from_fused(old: dict[str, Any], module: Any, checkpoint: dict[str, Any]) -> int:
    """Moves the engine's padded arrays to the encoder and the optimiser. Gives the number of steps taken."""
    table, moments, marks = (old.pop(f"fused.{name}") for name in ("table", "moments", "marks"))
    width, steps = old["model.encoder.table"].shape[1], int(marks[:, 0].max())
    old |= {"model.encoder.table": table[:, :width], "model.last_paid": marks[:, 0]}
    [optimizer], [scheduler] = module.configure_optimizers()
    state = dict(zip(MOMENTS[type(optimizer)], (half[:, :width] for half in moments.chunk(2, 1)), strict=True))
    state["step"] = steps if isinstance(optimizer, LazyAdam) else torch.tensor(float(steps))
    checkpoint["optimizer_states"] = [optimizer.state_dict() | {"state": {0: state}}]
    checkpoint["lr_schedulers"] = [scheduler["scheduler"].state_dict()]
    return steps


def from_format_1(module: Any, datamodule: Any, processes: int, checkpoint: dict[str, Any]) -> dict[str, Any]:
    old, fresh = checkpoint["state_dict"], module.state_dict()
    extra, is_graph = old.pop("_extra_state"), "best_vectors" in old
    (history, best, threshold, means), weights = (extra, {}) if is_graph else extra
    done = checkpoint["loops"]["fit_loop"]["epoch_loop.batch_progress"]["total"]["ready"]
    done = _from_fused(old, module, checkpoint) if "fused.table" in old else done

    batches = math.ceil(datamodule.batches / processes)  # each step had added its value over this to a mean
    sums = {name: [mean * batches, done % batches] for name, mean in means.items() if done % batches}
    state = fresh["_extra_state"] | {"threshold": threshold, "batches_done": done, "_sums": sums}
    state["scales"] = {
        name: ("fraction", True, not name.startswith("train/"), "") for name in best if name != "train/loss"
    }
    if is_graph:  # its best is the encoder's output, whose threshold is then chosen again in float64
        weights = {"_extra_state": state | {"fixed_vectors": old.pop("best_vectors")}}
        levels = {key: old["model.levels"] for key in fresh if key == "network.objective._extra_state"}
        old = {
            key.replace("model.", "network.", 1): value for key, value in old.items() if key != "model.levels"
        } | levels
    else:
        weights = {f"model.{key}": value for key, value in weights.items()} | {
            "_extra_state": state | {"_validated_at": done}
        }
    callbacks = checkpoint["callbacks"]
    callbacks |= {
        "RunCheckpoint": callbacks.pop("Keeper"),
        "BestEpoch": {"history": history, "best": best, "weights": weights},
    }
    return checkpoint | {"state_dict": fresh | old | {"_extra_state": state}}
