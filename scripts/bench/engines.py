"""The time for a pair of WordNet's nouns, for each kind of box and for geometries that have no kernel."""

import argparse
import re
import subprocess
from contextlib import chdir
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from pytorch_lightning import Trainer

import boxexp
from boxexp.training.quiet import running_lightning
from scripts.bench.timing import add_threads, clock_for

MANUAL = Path(__file__).parents[2] / "docs" / "extending.md"
EPOCHS = 8
GAUSSIANS = "geometry=gaussian objective=ranking regularizer=none"
LEARNED = "intersection=gumbel volume=bessel intersection.learn_temperature=true volume.learn_temperature=true"
MODELS = {  # what each changes in wordnet_box
    "min-delta boxes": "",
    "sigmoid": "parameterization=sigmoid",
    "tanh": "parameterization=tanh",
    "corners": "parameterization=corners",
    "Gumbel, Bessel": "intersection=gumbel volume=bessel",
    "hard volume": "volume=hard",
    "t-Box": "geometry=tbox",
    "learned temperatures": LEARNED,
    "L2 regulariser": "regularizer=l2_side",
    "margin": "objective=margin",
    "cross-entropy": "objective=cross_entropy",
    "softmax": "objective=softmax",
    "sigmoid, learned, softmax": f"parameterization=sigmoid {LEARNED} objective=softmax",
    "disks": "experiment=wordnet_disk",
    "the manual's Gaussians": GAUSSIANS,
    "the same by autograd": f"{GAUSSIANS} engine=autograd",
}


def measure(words: str, threads: int, accelerator: str = "cpu") -> tuple[str, float]:
    """The engine, and the nanoseconds a pair. It is under a Trainer, as in a run, but with no validation."""
    own = "configs" if GAUSSIANS in words else None
    module, data = boxexp.build("experiment=wordnet_box", *words.split(), f"threads={threads}", config_dir=own)
    quiet = dict.fromkeys(["logger", "enable_progress_bar", "enable_model_summary", "enable_checkpointing"], False)
    clock = clock_for(threads) if accelerator == "cpu" else perf_counter
    pairs = EPOCHS * len(data.split.train) * (1 + data.sampler.negatives)
    with running_lightning():
        trainer = Trainer(max_epochs=EPOCHS, accelerator=accelerator, devices=1, limit_val_batches=0, **quiet)
        started = clock()
        trainer.fit(module, data)
    return module.compiled.name if module.compiled else "autograd", 1e9 * (clock() - started) / pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_threads(parser)
    parser.add_argument("--turns", type=int, default=5)
    asked = parser.parse_args()
    with TemporaryDirectory() as scratch, chdir(scratch):
        for block in re.findall(r"```sh\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[:2]:
            subprocess.run(["sh", "-ec", block], check=True)
        turns = [[measure(words, asked.threads) for words in MODELS.values()] for _ in range(asked.turns)]
    first = median(turn[0][1] for turn in turns)
    for name, runs in zip(MODELS, zip(*turns, strict=True), strict=True):
        time = median(time for _, time in runs)
        print(f"{name:<27}{runs[0][0]:<9}{time:5.0f} ns a pair; {time / first:.2f} times min-delta")


if __name__ == "__main__":
    main()
