"""wordnet_box in this checkout beside an earlier commit, in turns, so that a busy machine slows both alike."""

import argparse
import json
import re
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from scripts.bench.checkouts import add_commit, boxexp_in, checkouts

PARTS = "training", "importing Lightning", "the rest", "whole command"


def lightning_import(log: str) -> float:
    """The seconds that `python -X importtime` logged for Lightning and for torch, which it may have imported itself."""
    found = re.findall(r"^import time: +\d+ \| +(\d+) \|( +)(\S+)$", log, re.MULTILINE)
    names = [name for *_, name in found]
    torch, lightning = names.index("torch"), names.index("pytorch_lightning")
    is_within = all(len(indent) > len(found[lightning][1]) for _, indent, _ in found[torch:lightning])
    return sum(int(found[place][0]) for place in ([lightning] if is_within else [torch, lightning])) / 1e6


def measure(source: Path, folder: Path, overrides: list[str]) -> tuple[float, ...]:
    """The seconds of each of the PARTS, and the test F1."""
    done, whole, _ = boxexp_in(source, "train", "experiment=wordnet_box", *overrides, f"hydra.run.dir={folder}")
    result = json.loads((folder / "result.json").read_text())
    training, importing = result["seconds"]["train"], lightning_import(done.stderr)
    return training, importing, whole - training - importing, whole, result["metrics"]["test/f1"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_commit(parser)
    parser.add_argument("--turns", type=int, default=7)
    parser.add_argument("overrides", nargs="*", help="for both, such as threads=1")
    asked = parser.parse_args()
    with TemporaryDirectory() as scratch:
        sources = checkouts(asked.commit, Path(scratch))
        turns = [
            [measure(source, Path(scratch, f"{turn}-{name}"), asked.overrides) for name, source in sources.items()]
            for turn in range(1 + asked.turns)
        ][1:]  # the first compiles the kernels
        by_threads = []
        for threads in (1, 2):
            measure(sources["now"], folder := Path(scratch, f"threads-{threads}"), [f"threads={threads}"])
            by_threads.append((folder / "model.safetensors").read_bytes())
    old, new = ([median(values) for values in zip(*runs, strict=True)] for runs in zip(*turns, strict=True))
    print(f"{'Seconds':<22}", *(f"{name:>10}" for name in sources), f"{'ratio':>10}")
    for part, before, after in zip(PARTS, old, new, strict=False):
        print(f"{part:<22} {before:10.2f} {after:10.2f} {after / before:10.2f}")
    print(f"{'test F1':<22} {old[-1]:10.4%} {new[-1]:10.4%}")
    print("One thread and two give", "the same bytes." if by_threads[0] == by_threads[1] else "DIFFERENT models.")


if __name__ == "__main__":
    main()
