"""Which validation pairs a run on a hierarchy gets wrong at the threshold of its F1, by the depth of the parent.

python -m scripts.study_errors RUN
"""

import sys
from pathlib import Path

import numpy as np

import boxexp
from boxexp.hierarchy.closure import layers
from boxexp.runs.folder import read_result, stored_config
from boxexp.training.assembly import build_datamodule

DEPTHS = {"0 to 1": 2, "2 to 3": 4, "4 to 6": 7, "7 or more": np.inf}


def main(run: Path) -> None:
    model, split = boxexp.load(run), build_datamodule(stored_config(run)).split
    depth = np.zeros(len(split.graph), int)
    for level, nodes in enumerate(layers(split.graph.edges, len(depth))):
        depth[nodes] = level
    (edges, negatives), threshold = split.valid, read_result(run)["f1_threshold"]
    missed = edges[model.score_rows(*edges.T) < threshold]
    false = negatives[model.score_rows(*negatives.T) >= threshold]
    print("| Depth of the parent | Edges | Missed | Wrongly held |\n|---|---|---|---|")
    for number, name in enumerate(DEPTHS):
        counts = (
            (np.digitize(depth[pairs[:, 1]], [*DEPTHS.values()]) == number).sum() for pairs in (edges, missed, false)
        )
        print(f"| {name} | {' | '.join(f'{count:,}' for count in counts)} |")
    blamed = np.bincount(np.concatenate([missed, false])[:, 1])
    worst = np.argsort(-blamed)[:5]
    print(
        f"\n{blamed[worst].sum() / blamed.sum():.0%} of the errors are under", ", ".join(model.names[n] for n in worst)
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
