"""From settings to a task that is ready to fit. Whatever makes no sense is refused here, before training."""

import numba
import torch

from boxexp.errors import require
from boxexp.experiments.graphs import graph_task
from boxexp.experiments.images import fewshot_task
from boxexp.experiments.sentences import entailment_task
from boxexp.experiments.settings import Settings, build, check_value
from boxexp.tasks.base import Task

_TOP_LEVEL = {"seed": int, "dim": int, "engine": str, "threads": int | None, "start_from": str | None}


def assemble(settings: Settings, resuming: bool = False) -> Task:
    """If it is `resuming`, a checkpoint will replace the parameters, so it does not matter where they start."""
    settings |= {key: check_value(key, settings[key], kind) for key, kind in _TOP_LEVEL.items()}
    seed, threads = settings["seed"], settings["threads"]
    require(0 <= seed < 2**63, f"seed is from 0 to 2**63 - 1, not {seed}.")
    require(threads is None or threads >= 1, f"threads must be at least 1, not {threads}.")
    require(settings["engine"] in ("auto", "autograd", "fused"), "engine is auto, autograd or fused.")
    processes = check_value("trainer.devices", settings["trainer"]["devices"], int)
    require(1 <= processes <= 64, f"trainer.devices is from 1 to 64, not {processes}.")
    require(settings["trainer"].get("num_nodes", 1) == 1, "A run's devices must be in one machine.")
    cores = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    numba.set_num_threads(threads := min(threads or max(1, cores // processes), cores))
    torch.set_num_threads(threads)
    torch.manual_seed(seed)

    epochs = check_value("trainer.max_epochs", settings["trainer"]["max_epochs"], int)
    schedule = build("schedule", settings["schedule"], epochs=epochs)
    if not {"entailment", "episodes"} & set(settings):
        require(processes == 1, "A graph trains on one device: trainer.devices=1.")
        return graph_task(settings, schedule, resuming)
    require(settings["engine"] != "fused", "engine=fused is for graphs. Use engine=auto.")
    require(not settings["start_from"], "start_from matches nodes by name, so it is for graphs.")
    require(settings["testing"] != "always", "testing=always is for graphs.")
    return (entailment_task if "entailment" in settings else fewshot_task)(settings, schedule, processes)
