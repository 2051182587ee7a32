"""Ranking every ancestor: `boxexp evaluate --all` on WordNet's nouns, and beside gensim's evaluation on mammals."""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from gensim.models.poincare import PoincareKeyedVectors, ReconstructionEvaluation

import boxexp
from boxexp.embeddings.ranking import GroundTruth, Ranking
from boxexp.tasks.graph import GraphDataModule
from scripts.bench.scale import command

QUIET = "trainer.enable_progress_bar=false"


def beside_gensim(folder: Path) -> None:
    boxexp.train("experiment=wordnet_lorentz", "geometry=poincare", "optimizer.lr=0.03", QUIET, out=folder / "run")
    model, graph = boxexp.load(folder / "run"), GraphDataModule(subtree="mammal").split.graph
    (folder / "pairs").write_text("".join(f"{graph.names[c]}\t{graph.names[p]}\n" for c, p in graph.closure))
    vectors = PoincareKeyedVectors(model.geometry.dim, 0)
    vectors.add_vectors(model.names, model.embeddings.astype(float))
    started = time.perf_counter()
    theirs = ReconstructionEvaluation(str(folder / "pairs"), vectors).evaluate()
    between = time.perf_counter()
    ours = Ranking(model, GroundTruth.whole(graph)).part("test")
    measured = f"MAP {ours.map():.1%}, mean rank {ours.mean_rank():.2f}"
    print(f"Mammals, boxexp: {measured}, {time.perf_counter() - between:.2f} s")
    print(f"Mammals, gensim: MAP {theirs['MAP']:.1%}, mean rank {theirs['mean_rank']:.2f}, {between - started:.2f} s")
    print("gensim counts each child as its own nearest rival, which adds one to every rank.")


def main() -> None:
    with TemporaryDirectory() as scratch:
        run = str(Path(scratch, "nouns"))
        subprocess.run(
            [sys.executable, "-m", "boxexp", "train", "experiment=wordnet_box", QUIET, f"hydra.run.dir={run}"],
            check=True,
            capture_output=True,
        )
        seconds, peak = command("evaluate", run, "--all")
        nodes = json.loads(Path(run, "result.json").read_text())["data"]["nodes"]
        print(f"Nouns, {nodes**2:,} pairs: the whole command took {seconds:.0f} s and {peak:.2f} GB")
        beside_gensim(Path(scratch))


if __name__ == "__main__":
    main()
