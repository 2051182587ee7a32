"""The one way through a run. `train`, `resume`, sweeps, tables and `boxexp.train` all come here."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from boxexp.config.composition import Composed
from boxexp.config.usage import WatchedConfig
from boxexp.io.messages import collected_warnings
from boxexp.runs.folder import Result, latest_checkpoint, read_result
from boxexp.runs.identity import Identity, IfPresent, open_run
from boxexp.training import ranks
from boxexp.training.assembly import build_figure, build_module, build_task, require_keys_used
from boxexp.training.callbacks import RunCheckpoint
from boxexp.training.cluster import spawn
from boxexp.training.devices import processes_to_spawn, using_threads
from boxexp.training.fitting import fit, test
from boxexp.training.reporting import logging_to, save_solved, save_trained
from boxexp.training.trainer import build_trainer


def run(compose: Callable[[], Composed], folder: Path, if_present: IfPresent, started: float) -> Result:
    """Composes, builds, fits, tests and saves. The run's total time counts from `started`, a `time.monotonic()`.

    Every rank of a run calls this, and only the first writes. With one process, the calls to `ranks` do nothing.
    """
    config, typed = ranks.on_first(compose)
    config, folder = ranks.with_layout(config), ranks.on_first(folder.absolute)
    with ranks.together():
        task = build_task(config)
        processes = processes_to_spawn(config, task)
    if processes > 1:
        spawn(processes, partial(run, partial(Composed, config, typed), folder, if_present, started))
        return read_result(folder)

    watched = WatchedConfig(config)
    with using_threads(config), collected_warnings() as warnings, ExitStack() as held:
        with ranks.together():
            datamodule = task.datamodule(watched)
        identity = Identity(config, lambda: datamodule.summary()["fingerprint"])
        if finished := ranks.on_first(held.enter_context, open_run(folder, identity, if_present)):
            return finished

        if solver := task.solver(watched, datamodule):
            require_keys_used(typed, watched, task, datamodule, None)
            return save_solved(solver, datamodule, config, folder, started, warnings)

        checkpoint = ranks.on_first(latest_checkpoint, folder)
        with ranks.together():
            module = build_module(watched, task, datamodule, checkpoint)
            require_keys_used(typed, watched, task, datamodule, module)
            figure = build_figure(config, module)
            keeper = RunCheckpoint(folder, task, identity, started)
            trainer = build_trainer(config, module, datamodule, keeper)
            held.enter_context(logging_to(trainer.loggers, config))

        with ranks.together(communicating=True):
            task.pretrain(config, datamodule, module, folder)
            fit(trainer, module, datamodule, keeper, checkpoint)
            metrics = test(trainer, module, datamodule, keeper.epochs, config["testing"])
        return ranks.on_first(save_trained, module, datamodule, keeper, metrics, figure, warnings)
