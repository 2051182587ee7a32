"""`boxexp evaluate --all` on WordNet's nouns beside an earlier commit, and the ranks of mammals beside gensim's."""

import argparse
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from gensim.models.poincare import PoincareKeyedVectors, ReconstructionEvaluation

import boxexp
from boxexp.embeddings.ranking import METRICS, GroundTruth, Ranking
from boxexp.tasks.graph import GraphDataModule
from scripts.bench.checkouts import add_commit, boxexp_in, checkouts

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


def beside_earlier(experiment: str, sources: dict[str, Path], run: Path) -> None:
    """The earlier commit trains the model, since both can read its runs."""
    boxexp_in(sources["earlier"], "train", f"experiment={experiment}", f"hydra.run.dir={run}")
    boxexp_in(sources["now"], "evaluate", str(run))  # which compiles the kernels
    (old, _, before), (new, _, after) = (
        boxexp_in(source, "evaluate", str(run), "--all", "--json") for source in sources.values()
    )
    are_equal = all(json.loads(old.stdout)[name] == json.loads(new.stdout)[name] for name in METRICS)
    times = f"earlier {before:.1f} s of CPU time; now {after:.1f} s; {before / after:.1f} times"
    print(f"{experiment}, whole command: {times}; the metrics {'are equal' if are_equal else 'DIFFER'}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_commit(parser)
    parser.add_argument("experiments", nargs="*", default=["wordnet_box", "wordnet_reconstruction"])
    asked = parser.parse_args()
    with TemporaryDirectory() as scratch:
        sources = checkouts(asked.commit, Path(scratch))
        for experiment in asked.experiments:
            beside_earlier(experiment, sources, Path(scratch, experiment))
        beside_gensim(Path(scratch))


if __name__ == "__main__":
    main()
