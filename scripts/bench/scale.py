"""The whole command on WordNet, and on generated trees of its size and of ten times its size."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from scripts.bench.exact import generated, shuffled

NODES = 82_114


def command(*arguments: str) -> tuple[float, float]:
    """The seconds and the peak gigabytes of one call of boxexp."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "boxexp", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"boxexp {' '.join(arguments)} failed")
    return time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def measure(name: str, folder: Path, *overrides: str) -> float:
    """Gives the seconds of training for a pair."""
    quiet = "trainer.enable_progress_bar=false"
    seconds, peak = command("train", "experiment=wordnet_box", quiet, f"hydra.run.dir={folder}", *overrides)
    result = json.loads((folder / "result.json").read_text())
    config, train = result["config"], result["seconds"]["train"]
    pairs = result["data"]["train"] * (1 + config["data"]["negatives"]) * config["trainer"]["max_epochs"]
    print(
        f"{name:<10}{result['data']['nodes']:>8,} nodes: train {train:5.1f} s, {1e9 * train / pairs:4.0f} ns a pair; "
        f"whole command {seconds:5.1f} s, {peak:.2f} GB; test F1 {result['metrics']['test/f1']:.1%}",
        flush=True,
    )
    return train / pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*", help="for every run, such as threads=1")
    overrides, times = parser.parse_args().overrides, []
    with TemporaryDirectory() as name:
        scratch = Path(name)
        measure("warm-up", scratch / "warm-up", "data.subtree=mammal")
        measure("WordNet", scratch / "wordnet", *overrides)
        print(f"--help: {command('--help')[0]:.2f} s")
        print(f"query: {command('query', str(scratch / 'wordnet'), '--ancestors', 'dog.n.01')[0]:.2f} s")
        for nodes in (NODES, 10 * NODES):
            rng, path = np.random.default_rng(0), scratch / "tree.csv"
            edges = shuffled(generated(nodes, 0, rng), rng).edges
            np.savetxt(path, edges, "%d", ",", header="child,parent", comments="")
            times.append(measure("generated", scratch / str(nodes), f"data.path={path}", *overrides))
    print(f"A pair costs {times[1] / times[0]:.2f} times as much at ten times the nodes.")


if __name__ == "__main__":
    main()
