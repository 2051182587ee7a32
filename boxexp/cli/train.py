"""`boxexp train`: Hydra's command line, with its rough edges taken off."""

import argparse
import os
import sys
import time
import warnings
from contextlib import ExitStack, suppress
from dataclasses import fields
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from boxexp.cli.printing import print_result
from boxexp.config.composition import CONFIGS, config_for, options, require_experiment, resolve
from boxexp.config.mistakes import explained
from boxexp.config.overrides import quote_override, quoted
from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.options import ReaderOptions
from boxexp.io.messages import show_messages
from boxexp.runs.folder import as_yaml
from boxexp.sweeps.jobs import SweepStartCallback
from boxexp.sweeps.multirun import Sweep
from boxexp.training import ranks
from boxexp.training.api import start

# The flags of other commands, and the keys that `train` has in their place.
_NOT_FLAGS = {"--out": "hydra.run.dir", "--dim": "dim", "--seed": "seed", "--data": "data.path"}
_NOT_FLAGS |= {f"--{key.replace('_', '-')}": f"data.{key}" for key in (field.name for field in fields(ReaderOptions))}
_NOT_FLAGS["--path"] = "data.path_column"
_started = [time.monotonic()]  # the first job's total includes the imports


def _clock() -> float:
    return _started.pop() if _started else time.monotonic()


def _require_usual(overrides: list[str], flags: list[str], sweeping: bool) -> None:
    """Catches slips that Hydra would pass over, or answer with its usage alone."""
    keys, experiments = {override.partition("=")[0] for override in overrides}, options("experiment")
    for flag in (flag.partition("=")[0] for flag in flags):
        require(flag not in experiments or "experiment" in keys, f"Write experiment={flag}.")
        if key := _NOT_FLAGS.get(flag):
            raise UserError(f"train has no {flag}. Write {key}=VALUE.")
    require_experiment(overrides or flags)
    ignored = sweeping and "hydra.run.dir" in keys and "hydra.sweep.dir" not in keys
    require(not ignored, "A sweep's folder is hydra.sweep.dir, not hydra.run.dir.")
    both = {"-m", "--multirun"} & set(flags) and {"-c", "--cfg"} & {flag.partition("=")[0] for flag in flags}
    require(not both, "--cfg prints the config of one run. Leave out -m, and give each key one value.")


def _print_config(overrides: list[str], flags: list[str]) -> bool:
    """For `--cfg job`, as Hydra's own printout has leftovers and defaults that a run would not use. Says if it did."""
    parser = argparse.ArgumentParser("boxexp train", add_help=False, allow_abbrev=False)
    for names in (("--cfg", "-c"), ("--config-dir", "-cd"), ("--package", "-p")):
        parser.add_argument(*names)
    args, others = parser.parse_known_args(flags)
    chosen = any(word.startswith("experiment=") for word in overrides)
    if args.cfg != "job" or not chosen or set(others) - {"--resolve"}:
        return False
    with explained(overrides):
        node = config_for(overrides, Path(args.config_dir) if args.config_dir else None)
    for key in args.package.split(".") if args.package not in (None, "_global_") else ():
        require(isinstance(node, dict) and key in node, f"There is no key {args.package!r}.")
        node = node[key]
    print(as_yaml(node), end="")
    return True


def main(arguments: list[str]) -> None:
    """Hydra parses the arguments of this command."""
    sweeping = bool({"-m", "--multirun", "hydra.mode=MULTIRUN"} & set(arguments))
    is_override = [
        not word.startswith("-") and ("=" in word or (word[:1] == "~" and word[:2] != "~/")) for word in arguments
    ]
    overrides = [quote_override(word, sweeping) for word, wanted in zip(arguments, is_override, strict=True) if wanted]
    flags = [word for word, wanted in zip(arguments, is_override, strict=True) if not wanted]
    _require_usual(overrides, flags, sweeping)
    if _print_config(overrides, flags):
        return
    program = "boxexp" if {"-sc", "--shell-completion"} & set(flags) else "boxexp train"
    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that errors reach us whole
    warnings.filterwarnings("ignore", module="optuna")  # that its multivariate sampler is experimental
    sweep, mistakes = Sweep(), list[Exception]()

    def job(config: DictConfig) -> float | None:
        show_messages()  # a launcher may have started a new process
        settings = HydraConfig.get()
        if settings.mode == RunMode.MULTIRUN:
            return sweep.job(config, _clock())
        folder, here = Path(settings.runtime.output_dir), settings.runtime.cwd
        try:
            result = start(partial(resolve, config, settings), folder, _clock())
            print_result(result, folder.relative_to(here) if folder.is_relative_to(here) else folder)
        except (UserError, BrokenPipeError) as mistake:  # Hydra would print a line of its own above it
            mistakes.append(mistake)
            with suppress(OSError):
                folder.rmdir()  # which Hydra made
        return None

    with ExitStack() as held:
        if ranks.rank():  # Hydra would write to the first rank's folder, or make another
            scratch = quoted(held.enter_context(TemporaryDirectory()))
            overrides += f"hydra.run.dir={scratch}", f"hydra.sweep.dir={scratch}"
        sys.argv = [program, *overrides, *flags]  # argparse cannot take a flag between two overrides
        SweepStartCallback.listen = partial(sweep.begin, held)
        try:
            with explained(overrides):
                hydra.main(str(CONFIGS), "config", version_base="1.3")(job)()
        finally:
            failures = sweep.report()
    if mistakes:
        raise mistakes[0]
    require(not failures, f"{failures} of the sweep's jobs failed. The table gives the reasons.")
