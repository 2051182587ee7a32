"""Tries combinations of settings, and ranks them on validation data alone. Run it again to resume.

    python -m scripts.tune experiment=wordnet_box optimizer.lr=0.05,0.1,0.2 regularizer.weight=0.1,0.2

Commas separate the values to try. With --trials, that many combinations are drawn at random.
"""

import argparse
import itertools
import random
import re
from pathlib import Path
from statistics import mean

from scripts.trials import Journal


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("overrides", nargs="+", metavar="KEY=VALUES")
    parser.add_argument("--trials", type=int, help="default: every combination")
    parser.add_argument("--seeds", type=int, nargs="+", default=[100], help="keep these apart from the reported ones")
    parser.add_argument("--journal", type=Path, default=Path("outputs/tuning.jsonl"))
    asked = parser.parse_args()

    axes = [
        [f"{key}={value}" for value in re.findall(r"\[.*?\]|[^,]+", values)]
        for key, _, values in (override.partition("=") for override in asked.overrides)
    ]
    grid = list(itertools.product(*axes))
    random.Random(0).shuffle(grid)
    journal, ranking = Journal(asked.journal, test=False), []
    for trial in grid[: asked.trials]:
        runs = [journal.run([*trial, f"seed={seed}"]) for seed in asked.seeds]
        names = [
            name
            for name in ("val/auc", "val/direction_accuracy", "val/accuracy", "train/cone_share")
            if name in runs[0]
        ]
        means = [100 * mean(metrics.get(name, 0) for metrics in runs) for name in names or ["val/f1"]]
        varied = " ".join(choice for choice, axis in zip(trial, axes, strict=True) if len(axis) > 1)
        ranking.append((means, f"{'  '.join(f'{value:6.2f}' for value in means)}  {varied}"))
        print(ranking[-1][1], flush=True)
    print(
        f"\nRanked by {', '.join(names or ['val/f1'])}:", *(line for _, line in sorted(ranking, reverse=True)), sep="\n"
    )


if __name__ == "__main__":
    main()
