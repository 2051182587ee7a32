"""`boxexp train`: Hydra's command line, with its rough edges taken off."""

import os
import sys
import time
import warnings
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from boxexp.cli.main import show_messages
from boxexp.cli.mistakes import explained
from boxexp.cli.sweep import Sweep
from boxexp.errors import UserError, require
from boxexp.experiments.composition import CONFIGS, PATH_KEYS, options, quoted, require_experiment, resolve
from boxexp.experiments.runs import start
from boxexp.experiments.sweeps import Begun
from boxexp.report.summary import print_result

_TEXT_KEYS = {"hydra.run.dir", "hydra.sweep.dir", *PATH_KEYS} | {
    f"data.{key}" for key in ("subtree", "child", "parent", "path_column", "separator")
}
_NOT_FLAGS = {"--out": "hydra.run.dir", "--dim": "dim", "--seed": "seed", "--data": "data.path"}  # but other commands'
_started = [time.monotonic()]  # the first job's total includes the imports


def _clock() -> float:
    return _started.pop() if _started else time.monotonic()


def protected(override: str, sweeping: bool) -> str:
    """Makes a path, or other text, safe from Hydra's grammar. In a sweep, commas still separate values."""
    key, _, value = override.partition("=")
    plain = key in _TEXT_KEYS and value not in ("", "null") and value[0] not in "'\"" and "${" not in value
    if not plain or (value.isdecimal() and key in ("data.child", "data.parent", "data.path_column")):
        return override
    value = os.path.expanduser(value) if value.startswith("~/") else value  # noqa: PTH111
    whole = not sweeping or key.startswith("hydra.") or value == "," or os.path.exists(value)  # noqa: PTH110
    values = [value] if whole else value.split(",")
    return f"{key}={','.join(v if v == 'null' else quoted(v) for v in values)}"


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


def main(arguments: list[str]) -> None:
    sweeping = bool({"-m", "--multirun", "hydra.mode=MULTIRUN"} & set(arguments))
    is_override = [
        not word.startswith("-") and ("=" in word or (word[:1] == "~" and word[:2] != "~/")) for word in arguments
    ]
    overrides = [protected(word, sweeping) for word, wanted in zip(arguments, is_override, strict=True) if wanted]
    flags = [word for word, wanted in zip(arguments, is_override, strict=True) if not wanted]
    _require_usual(overrides, flags, sweeping)
    program = "boxexp" if {"-sc", "--shell-completion"} & set(flags) else "boxexp train"
    sys.argv = [program, *overrides, *flags]  # argparse cannot take a flag between two overrides
    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that errors reach us whole
    warnings.filterwarnings("ignore", module="optuna")  # that its multivariate sampler is experimental
    sweep, mistakes = Sweep(), list[UserError]()
    Begun.listen = sweep.begin

    def job(config: DictConfig) -> float | None:
        show_messages()  # a launcher may have started a new process
        if (own := HydraConfig.get()).mode == RunMode.MULTIRUN:
            return sweep.job(config, _clock())
        folder = Path(own.runtime.output_dir)
        try:
            with explained(overrides):
                result = start(resolve(config, own), folder, _clock())
            print_result(result, folder)
        except UserError as mistake:  # Hydra would print a line of its own above it
            mistakes.append(mistake)
        return None

    try:
        with explained(overrides):
            hydra.main(str(CONFIGS), "config", version_base="1.3")(job)()
    finally:
        failures = sweep.report()
    if mistakes:
        raise mistakes[0]
    require(not failures, f"{failures} of the sweep's jobs failed. The table gives the reasons.")
