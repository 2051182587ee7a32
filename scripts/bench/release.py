"""wordnet_box in this checkout beside an earlier commit, in turns, so that a busy machine slows both alike."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]


def measure(source: Path, folder: Path) -> tuple[float, float, float]:
    """The seconds of training and of the whole command, and the test F1."""
    command = [sys.executable, "-m", "boxexp", "train", "experiment=wordnet_box", f"hydra.run.dir={folder}"]
    started = time.perf_counter()
    subprocess.run(command, cwd=source, env=os.environ | {"PYTHONPATH": str(source)}, check=True, capture_output=True)
    whole, result = time.perf_counter() - started, json.loads((folder / "result.json").read_text())
    return result["seconds"]["train"], whole, result["metrics"]["test/f1"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commit", default="6661a33", help="default: release 0.1.0")
    parser.add_argument("--turns", type=int, default=7)
    asked = parser.parse_args()
    with TemporaryDirectory() as scratch:
        sources = {asked.commit: Path(scratch, "earlier"), "this checkout": ROOT}
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, sources[asked.commit]], check=True)
        subprocess.run(["git", "checkout", "--quiet", asked.commit], cwd=sources[asked.commit], check=True)
        turns = [
            [measure(source, Path(scratch, f"{turn}-{side}")) for side, source in enumerate(sources.values())]
            for turn in range(1 + asked.turns)
        ][1:]  # the first compiles the kernels
    medians = [[median(values) for values in zip(*runs, strict=True)] for runs in zip(*turns, strict=True)]
    for name, (training, whole, f1) in zip(sources, medians, strict=True):
        print(f"{name:<14} training {training:.2f} s; whole command {whole:.2f} s; test F1 {f1:.4%}")
    print(
        "Change: training {:+.1%}; whole command {:+.1%}".format(
            *(new / old - 1 for old, new in zip(*medians, strict=True))
        )
    )


if __name__ == "__main__":
    main()
