"""Pairs a second on WordNet's nouns for geometries that have no kernel: the hybrid engine, and plain autograd."""

import re
import subprocess
import time
from contextlib import chdir
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from pytorch_lightning import Trainer

import boxexp
from boxexp.training.quiet import running_lightning

MANUAL = Path(__file__).parents[2] / "docs" / "extending.md"
EPOCHS = 8
MODELS = {
    "the manual's Gaussians": "experiment=wordnet_box geometry=gaussian objective=ranking regularizer=none",
    "sigmoid boxes": "experiment=wordnet_box parameterization=sigmoid",
    "disks": "experiment=wordnet_disk",
}


def pairs_a_second(words: str, engine: str) -> float:
    """Under a Trainer, as in a run, but with no validation."""
    module, data = boxexp.build(*words.split(), f"engine={engine}", config_dir="configs")
    quiet = dict.fromkeys(["logger", "enable_progress_bar", "enable_model_summary", "enable_checkpointing"], False)
    with running_lightning():
        trainer, started = (
            Trainer(max_epochs=EPOCHS, accelerator="cpu", limit_val_batches=0, **quiet),
            time.perf_counter(),
        )
        trainer.fit(module, data)
    return EPOCHS * len(data.split.train) * (1 + data.sampler.negatives) / (time.perf_counter() - started)


def main() -> None:
    with TemporaryDirectory() as scratch, chdir(scratch):
        for block in re.findall(r"```sh\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[:2]:
            subprocess.run(["sh", "-ec", block], check=True)
        for name, words in MODELS.items():
            turns = [[pairs_a_second(words, engine) for engine in ("hybrid", "autograd")] for _ in range(3)]
            hybrid, autograd = map(median, zip(*turns, strict=True))
            print(f"{name}: hybrid {hybrid:,.0f}; autograd {autograd:,.0f}; {hybrid / autograd:.1f} times", flush=True)


if __name__ == "__main__":
    main()
