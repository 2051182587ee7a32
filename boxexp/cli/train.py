"""`boxexp train`: Hydra's command line, with its rough edges taken off."""

import gc
import os
import sys
import time
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from boxexp.cli.main import show_messages
from boxexp.cli.mistakes import explain
from boxexp.experiments.composition import CONFIGS, resolve

_TEXT_KEYS = {"hydra.run.dir", "hydra.sweep.dir", "start_from", "encoder.name", "encoder.vectors"} | {
    f"data.{key}" for key in ("path", "split_dir", "subtree", "child", "parent", "path_column", "separator")
}
_started = [time.monotonic()]  # the first job's total includes the imports


def _job(config: DictConfig) -> float:
    started = _started.pop() if _started else time.monotonic()
    show_messages()  # a launcher may have started a new process
    settings, folder = resolve(config, HydraConfig.get()), Path(HydraConfig.get().runtime.output_dir)

    gc.disable()  # collecting while Lightning is imported takes a second, and frees nothing
    from boxexp.experiments.train import train
    from boxexp.report.summary import print_summary

    gc.freeze()
    gc.enable()

    result = train(settings, folder, started)
    print_summary(result, folder)
    return result["metrics"][result["chosen_on"]]  # for a sweeper


def _quoted(override: str, sweeping: bool) -> str:
    """Makes a path, or other text, safe from Hydra's grammar. In a sweep, commas still separate values."""
    key, _, value = override.partition("=")
    plain = key in _TEXT_KEYS and value not in ("", "null") and value[0] not in "'\"" and "${" not in value
    if not plain or (value.isdecimal() and key in ("data.child", "data.parent", "data.path_column")):
        return override
    whole = not sweeping or key.startswith("hydra.") or value == "," or os.path.exists(value)  # noqa: PTH110
    values = [value] if whole else value.split(",")
    return f"{key}={','.join(v if v == 'null' else QuotedString(v, Quote.single).with_quotes() for v in values)}"


def main(arguments: list[str]) -> None:
    sweeping = bool({"-m", "--multirun", "hydra.mode=MULTIRUN"} & set(arguments))
    is_override = [
        not word.startswith("-") and ("=" in word or (word[:1] == "~" and word[:2] != "~/")) for word in arguments
    ]
    overrides = [_quoted(word, sweeping) for word, wanted in zip(arguments, is_override, strict=True) if wanted]
    flags = [word for word, wanted in zip(arguments, is_override, strict=True) if not wanted]
    sys.argv = ["boxexp train", *overrides, *flags]  # argparse cannot take a flag between two overrides
    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that errors reach us whole
    try:
        hydra.main(str(CONFIGS), "config", version_base="1.3")(_job)()
    except (HydraException, OmegaConfBaseException, YAMLError, OSError) as error:
        raise explain(error, overrides) from error
