"""No run trains on what it, or a run that it starts, is judged on."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from fixtures.tree import FILE, QUIET, TREE

import boxexp

BOXES = "experiment=wordnet_box", *TREE
LINKS = "experiment=wordnet_uhcone", *TREE
STILL = "optimizer.lr=0", "schedule.warmup_share=0", "schedule.settle_share=0"


def held_out(datamodule):
    """Everything that validation and the test are made of."""
    loaders = datamodule.val_dataloader(), datamodule.test_dataloader()
    episodes = [batch.tolist() for loader in loaders for batch in loader if isinstance(batch, torch.Tensor)]
    return datamodule.summary()["fingerprint"], episodes


@pytest.mark.parametrize("task", ["graph", "links", "sentences", "images", "terms"])
def test_the_seed_changes_only_the_training(build, request, task):
    fixtures = {"sentences": "few_pairs", "images": "few_birds", "terms": "few_terms"}
    overrides = request.getfixturevalue(fixtures[task]) if task in fixtures else {"graph": BOXES, "links": LINKS}[task]
    overrides = ("experiment=cub_protonet", *overrides) if task == "images" else overrides
    first, second, other = (
        held_out(build(*overrides, *more)[1])
        for more in (["seed=0"], ["seed=1"], ["seed=1", "data.split_seed=${seed}"])
    )
    assert first == second != other


def test_a_null_split_seed_names_its_successor(build):
    with pytest.raises(ValueError, match=r"split_seed=\$\{seed\}"):
        build(*BOXES, "data.split_seed=null")


def test_a_start_that_trained_on_the_test_is_refused(train, build):
    source = train(*LINKS).folder
    with pytest.raises(ValueError, match=r"trained on \d+ of the \d+ test edges"):
        build(*LINKS, "data.split_seed=1", f"start_from={source}")


def test_a_start_passes_on_what_trained_it(train, build, tmp_path):
    source = train(*BOXES, "data.closure_percent=100").folder
    (little := tmp_path / "little.csv").write_text("child,parent\nn1,n0\nn3,n1\n")
    between = train("experiment=wordnet_box", "trainer.max_epochs=1", f"data.path={little}", f"start_from={source}")
    with pytest.raises(ValueError, match="has trained on"):
        build(*BOXES, f"start_from={between.folder}")


def test_a_model_that_was_saved_alone_is_checked_too(train, build, tmp_path):
    boxexp.load(train(*BOXES, "data.closure_percent=100").folder).save(tmp_path)
    with pytest.raises(ValueError, match="has trained on"):
        build(*BOXES, f"start_from={tmp_path}")


def test_a_start_from_an_earlier_release_is_checked_by_its_data(train, build, tmp_path):
    source = shutil.copytree(Path(__file__).parent / "released/0.2.0/finished/boxes", tmp_path / "source")
    assert train(*BOXES, "data.split_seed=1", f"start_from={source}").result["protocol"] == "learned"
    config = source / "config.yaml"
    config.write_text(config.read_text().replace("/tmp/fixtures/data/tree.csv", str(tmp_path / "gone.csv")))
    with pytest.raises(ValueError, match="cannot tell which edges"):
        build(*BOXES, f"start_from={source}")
    shutil.copy(FILE, tmp_path / "gone.csv")
    with pytest.raises(ValueError, match="has trained on"):
        build(*BOXES, f"start_from={source}")


@pytest.mark.slow
def test_only_a_learned_run_on_its_own_split_stays_learned(train, tmp_path):
    boxexp.embed(FILE, tmp_path, dim=5)
    starts = {
        train(*BOXES).folder: "learned",
        train(*BOXES, "data.closure_percent=0").folder: "structure-aware",
        train(*BOXES, "encoder=gnn").folder: "structure-aware",
        tmp_path: "structure-aware",
    }
    assert {start: train(*BOXES, "seed=1", f"start_from={start}").result["protocol"] for start in starts} == starts


@pytest.mark.parametrize("engine", ["fused", "autograd"])
def test_a_graph_encoder_starts_with_the_scores_of_its_source(train, engine):
    source = train(*LINKS, "encoder=gnn")
    still = train(*LINKS, "encoder=gnn", *STILL, f"engine={engine}", f"start_from={source.folder}")
    assert np.allclose(boxexp.load(still.folder).embeddings, boxexp.load(source.folder).embeddings, atol=1e-5)
    assert still.metrics["test/auc"] == pytest.approx(source.metrics["test/auc"], abs=1e-3)


def test_both_engines_train_alike_from_such_a_start(train):
    start = *LINKS, "encoder=gnn", f"start_from={train(*LINKS, 'encoder=gnn').folder}", "trainer.max_epochs=1"
    fused, autograd = (train(*start, f"engine={engine}").folder / "metrics.csv" for engine in ("fused", "autograd"))
    losses = [np.genfromtxt(path, delimiter=",", names=True)["trainloss"][-1] for path in (fused, autograd)]
    assert losses[0] == pytest.approx(losses[1], rel=1e-3)


@pytest.mark.parametrize("encoder", ["shallow", "gnn"])
def test_a_resumed_run_remembers_its_start(train, boxexp_says, tmp_path, encoder):
    source = shutil.copytree(train(*LINKS, f"encoder={encoder}").folder, tmp_path / "source")
    whole = boxexp.train(*QUIET, *LINKS, f"encoder={encoder}", f"start_from={source}", out=tmp_path / "run")
    shutil.rmtree(source)
    (tmp_path / "run" / "result.json").unlink()
    assert boxexp_says("resume", tmp_path / "run").error is None
    resumed = boxexp.runs.folder.read_result(tmp_path / "run")
    assert (resumed["protocol"], resumed["model_sha256"]) == (whole["protocol"], whole["model_sha256"])
