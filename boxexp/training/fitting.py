"""One run, in a folder that is already held: from its latest checkpoint, if it has one, to its result."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch

from boxexp.config.instantiation import Config, instantiate
from boxexp.config.usage import Typed, WatchedConfig
from boxexp.errors import Diverged, UserError, require
from boxexp.io.messages import collected_warnings
from boxexp.metrics.metric import Scale
from boxexp.runs.files import DESCRIPTION, PREVIOUS, running_in
from boxexp.runs.folder import Result, read_result, write_history, write_result
from boxexp.training.assembly import build_module, checked_task, require_keys_used, task_and_data
from boxexp.training.callbacks import BestEpoch, RunCheckpoint
from boxexp.training.checkpoint_migration import from_format_1
from boxexp.training.checkpoints import Checkpoints, latest_checkpoint
from boxexp.training.machine import cores
from boxexp.training.processes import Group, Order, together
from boxexp.training.spawning import spawn
from boxexp.training.trainer import make_trainer, running_lightning
from boxexp.training.verification import require_saved_whole, require_trained, weight_sum

_LIMITS = ("limit_train_batches", "limit_val_batches", "limit_test_batches", "fast_dev_run")


class Fit:
    """What each process of a run does. Only the first writes."""

    def __init__(
        self,
        config: WatchedConfig,
        folder: Path,
        checkpoint: Path | str | None,
        task: Any,
        datamodule: Any,
        started: float,
    ) -> None:
        self.config, self.folder, self.checkpoint = config, folder, checkpoint
        self.task, self.datamodule, self.epochs = task, datamodule, BestEpoch()
        # A checkpoint replaces the parameters, so the run that they started from need not be there.
        config["resuming"] = bool(checkpoint)
        self.module = build_module(config, task, datamodule)
        self._sum_at_random = weight_sum(self.module)
        self.saver = RunCheckpoint(folder, self.epochs, task.save, started)
        files = Checkpoints(datamodule.summary()["fingerprint"], self._upgrade)
        launch = Group.current.launch if Group.current else None
        self.trainer = make_trainer(config, self.module, folder, [self.epochs, self.saver], files, launch)

    def _upgrade(self, checkpoint: dict[str, Any]) -> dict[str, Any]:
        return from_format_1(self.module, self.datamodule, self.trainer.world_size, checkpoint)

    def run(self) -> dict[str, float]:
        """Trains, and leaves the module at its best epoch. Gives that epoch's metrics."""
        group = Group.current
        torch.set_num_threads(min(self.config["threads"] or (group.launch.cores if group else cores()), cores()))
        with group.training() if group else nullcontext():
            self._fit()
            return self._evaluate()

    def _fit(self) -> None:
        module, data, epochs = self.module, self.datamodule, self.epochs
        try:
            self.trainer.fit(module, datamodule=data, ckpt_path=self.checkpoint)
            if not epochs.history or module.monitor not in epochs.history[-1]:  # the last epoch is a candidate
                module.defer_costly = True
                self.trainer.validate(module, datamodule=data, verbose=False)
            require_trained(module, epochs.history, epochs.best, self._sum_at_random)
        except Diverged as error:
            with suppress(UserError):  # which must not hide the first error
                self.saver.save_best(module)
            kept = f" The best model until then, from epoch {epochs.best.get('epoch')}, is in {self.folder}."
            raise Diverged(f"{error}{kept if (self.folder / DESCRIPTION).exists() else ''}") from error
        self.seconds = self.saver.seconds()["train"]

    def _evaluate(self) -> dict[str, float]:
        module, data, epochs, trainer = self.module, self.datamodule, self.epochs, self.trainer
        module.load_state_dict(epochs.weights, strict=False)
        metrics = {name: value for name, value in epochs.best.items() if name.startswith(("train/", "val/"))}
        epochs.chosen, module.defer_costly = True, False
        if any(metric.costly for metric in module.metrics.values()):
            [validated] = trainer.validate(module, datamodule=data, verbose=False)
            metrics |= {name: value for name, value in validated.items() if not name.startswith("test/")}
        if self.config["testing"] != "never":
            for tested in trainer.test(module, datamodule=data, verbose=False):
                metrics |= tested
        for logger in trainer.loggers:
            logger.log_metrics(metrics)
        return metrics

    def run_metadata(self, metrics: dict[str, float]) -> dict[str, Any]:
        module, done, best = self.module, self.epochs.epochs_done, self.epochs.best["epoch"]
        summary = self.task.summary(module, self.config)
        summary += [line for objective in module.objectives() for line in objective.summary(metrics)]
        warnings = []
        if limits := [f"trainer.{key}={value}" for key, value in self.config["trainer"].items() if key in _LIMITS]:
            warnings.append(f"The Trainer may have used only a part of the data: {', '.join(limits)}.")
        if warmup := module.schedule.warmup_epochs(module.epochs) if module.warmup_loss else 0:
            rest = f"The last {done - warmup} used objective={self.config['choices']['objective']}"
            summary.append(f"The first {warmup} of {done} epochs trained on {module.warmup_loss} alone. {rest}.")
        scales = {name: module.scales.get(name, Scale())._asdict() for name in metrics}
        paired = {"paired": {"fingerprint": self.datamodule.test_fingerprint(), "groups": module.groups}}
        kept = {"epochs": done, "warmup_epochs": warmup, "best_epoch": best, "chosen_on": module.monitor}
        own = module.run_metadata()
        said = {"summary": summary, "warnings": own.get("warnings", []) + warnings}
        return own | kept | {"metrics": metrics, "scales": scales} | said | paired


@contextmanager
def _logging_to(loggers: list[Any], config: Config) -> Iterator[None]:
    status = 255  # which wandb shows as killed
    try:
        for logger in loggers:
            logger.log_hyperparams(config)
        yield
        status = 0
    except Exception:
        status = 1
        raise
    finally:
        for logger in loggers:
            if isinstance(logger, pl.loggers.WandbLogger):
                logger.experiment.finish(exit_code=status)  # or the jobs of a sweep would share one run


def _write_result(config: Config, folder: Path, datamodule: Any, found: dict[str, Any], logged: list[str]) -> Result:
    data = datamodule.summary() | found.pop("data", {})
    found["summary"] = [datamodule.describe(), *found.get("summary", [])]
    warnings = [*filter(None, [data.get("caveat")]), *logged, *found.pop("warnings", [])]
    return write_result(folder, warnings, experiment=config["choices"]["experiment"], data=data, **found, config=config)


def _train(config: Config, folder: Path, started: float, typed: Typed, logged: list[str]) -> Result:
    task, watched = checked_task(config), WatchedConfig(config)
    datamodule = task.datamodule(watched)
    if solve := task.solver(watched, datamodule):
        require_keys_used(typed, watched, task, datamodule, None)
        torch.set_num_threads(min(config["threads"] or cores(), cores()))
        solving = time.monotonic()
        found = solve(folder) | {"paired": {"fingerprint": datamodule.test_fingerprint(), "groups": {}}}
        found["seconds"] = {"train": time.monotonic() - solving, "total": time.monotonic() - started}
        return _write_result(config, folder, datamodule, found, logged)

    checkpoint, group = latest_checkpoint(folder), Group.current
    order = {
        "config": config,
        "folder": str(folder.absolute()),
        "checkpoint": checkpoint and str(checkpoint.absolute()),
    }
    with group.preparing(order) if group else nullcontext():
        fit = Fit(watched, folder, checkpoint, task, datamodule, started)
        require_keys_used(typed, watched, task, datamodule, fit.module)
        draw = instantiate(config, "figure", fit.module) if config.get("figure") else None
    if not group and (count := fit.trainer.num_devices) > 1:
        del fit, draw  # they have refused any mistake, and downloaded what was missing
        spawn(count, partial(together, partial(complete_run, config, folder, started), follow_run, None))
        return read_result(folder)
    with _logging_to(fit.trainer.loggers, config):
        metrics = fit.run()
        write_history(folder, fit.epochs.history)
        task.save(fit.module, folder)
        require_saved_whole(fit.module, folder)
        if draw:
            draw(folder)
        (folder / PREVIOUS).unlink(missing_ok=True)
        seconds = fit.saver.seconds() | {"train": fit.seconds}
        return _write_result(config, folder, datamodule, fit.run_metadata(metrics) | {"seconds": seconds}, logged)


def complete_run(config: Config, folder: Path, started: float, typed: Typed | None = None) -> Result:
    """`started` is the `time.monotonic()` from which the total is counted. A new run has the keys that were `typed`."""
    threads = torch.get_num_threads()
    try:
        with running_lightning(), running_in(folder), collected_warnings() as logged:
            return _train(config, folder, started, typed or {}, logged)
    finally:
        torch.set_num_threads(threads)


def follow_run(order: Order) -> None:
    """Adds its gradients to those of the first process."""
    assert Group.current
    config, checkpoint = order["config"], order["checkpoint"]
    with running_lightning():
        with Group.current.preparing():
            shared = not checkpoint or Path(checkpoint).is_file()
            require(shared, f"It cannot see {checkpoint}. Keep the run on a file system that the machines share.")
            fit = Fit(
                WatchedConfig(config), Path(order["folder"]), checkpoint, *task_and_data(config), time.monotonic()
            )
        fit.run()
