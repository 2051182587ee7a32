"""What `boxexp train` does with mistakes and folders, and how it installs."""

import json
import math
from unittest.mock import Mock

import numpy as np
import pytest
from filelock import FileLock

import boxexp
from boxexp.tasks.graph.engines.fused import FusedEngine

TOY, BOX, LINK = "experiment=toy_box", "experiment=wordnet_box", "experiment=wordnet_uhcone"
QUICK = TOY, "trainer.max_epochs=2", "~figure", "threads=1"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "Choose an experiment"),
        ("experiment=wordnet_bx", "Did you mean 'wordnet_box'?"),
        ("experimnt=wordnet_box", "Did you mean 'experiment'?"),
        (f"{BOX} volume=besel", "Did you mean 'bessel'?"),
        (f"{BOX} volum=soft", "Did you mean 'volume'?"),
        (f"{BOX} trainer.max_epoch=3", "Did you mean 'trainer.max_epochs'?"),
        (f"{BOX} lr=3", "Did you mean 'optimizer.lr'?"),
        (f"{BOX} epochs=3", "Did you mean 'trainer.max_epochs'?"),
        (f"{BOX} +objective.negativ_cap=3", "Did you mean 'negative_cap'?"),
        (f"{BOX} recipe=published optimizer=sgd", "fixes the optimizer"),
        ("experiment=wordnet_hcone recipe=published", "is for cub_hyperbolic"),
        (f"{BOX} seed=1,2", "Add -m"),
        (f"{BOX} dim", "key=value"),
        (f"{BOX} dim=five", "dim takes a whole number"),
        (f"{BOX} dim=0", "dim is from 1"),
        (f"{BOX} dim=${{nothing}}", "nothing"),
        (f"{BOX} seed=-1", "seed is from 0"),
        (f"{BOX} engine=fast", "auto, autograd, hybrid or fused"),
        (f"{TOY} trainer.max_epochs=0", "at least 1"),
        (f"{TOY} trainer.accelerator=abacus", "abacus"),
        (f"{TOY} optimizer=lazy_adam optimizer.lr=fast", "optimizer.lr takes a number"),
        (f"{TOY} volume.volume_temperature=0", "must be positive"),
        (f"{TOY} volume.intersection_temperature=0.5", "only as intersection.intersection_temperature"),
        (f"{TOY} volume._target_=no.such.Class", "cannot import no.such.Class"),
        (f"{TOY} engine=fused", "no kernel for SGD"),
        (f"{BOX} data.subtree=mamal", "mammal.n.01"),
        (f"{BOX} data.subtree=mammal data.closure_percent=95", "from 0 to 90"),
        (f"{BOX} data.split_dir=nowhere", "no folder nowhere"),
        (f"{BOX} data.path=nothing.csv", "nothing.csv"),
        (f"{BOX} data.path=a.csv data.subtree=dog", "is for WordNet"),
        (f"{BOX} objective=hcone", "cones need geometry=poincare"),
        (f"{BOX} objective=link", "needs distances"),
        (f"{BOX} geometry=poincare", "needs geometry=box"),
        (f"{BOX} data.subtree=mammal geometry=poincare objective=hcone", "regularizer=none"),
        (f"{BOX} data.subtree=mammal data.hide_directions=true", "this data has no directions"),
        (f"{LINK} geometry=euclidean", "cones need geometry=poincare"),
        (f"{LINK} volume=soft", "Nothing in this run uses volume"),
        (f"{LINK} objective.level=height", "'norm' or 'degree'"),
        (f"{LINK} data.hide_directions=false", "for pairs with no direction"),
        (f"{LINK} objective=ghcone engine=fused", "no kernel for GHCone"),
        (f"{LINK} data.hide_directions=false data.direct_edges=true", "needs data.hide_directions=true"),
    ],
)
@pytest.mark.slow
def test_a_mistake_gets_one_line_and_leaves_nothing(boxexp_says, tmp_path, arguments, words):
    said = boxexp_says("train", *arguments.split())
    assert words in said.error
    assert "\n" not in said.error
    assert not said.out
    assert "Error executing" not in said.err
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "Choose an experiment"),
        ("wordnet_box", "Write experiment=wordnet_box"),
        (f"{BOX} --out run", "hydra.run.dir=VALUE"),
        (f"{BOX} --no-parent NULL", "data.no_parent=VALUE"),
        (f"{BOX} --path Category", "data.path_column=VALUE"),
        (f"-m {BOX} hydra.run.dir=run", "hydra.sweep.dir"),
        (f"-m {BOX} seed=0,1 --cfg job", "Leave out -m"),
    ],
)
def test_a_slip_is_caught_before_hydra_makes_a_folder(boxexp_says, tmp_path, arguments, words):
    assert words in boxexp_says("train", *arguments.split()).error
    assert not list(tmp_path.iterdir())


def test_help_lists_the_commands_and_the_groups(boxexp_says):
    assert "train" in boxexp_says("--help").out
    assert "Did you mean 'train'?" in boxexp_says("trian").error
    assert "negative_cap" in boxexp_says("train", "--cfg", "job", BOX).out


def test_a_run_is_never_overwritten(boxexp_says, tmp_path):
    folder = tmp_path / "a run, with=odd [names]"
    assert boxexp_says("train", *QUICK, f"hydra.run.dir={folder}").error is None
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert "holds a finished run" in boxexp_says("train", *QUICK, "seed=1", f"hydra.run.dir={folder}").error
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    (folder / "result.json").unlink()
    assert "already holds" in boxexp_says("train", *QUICK, f"hydra.run.dir={folder}").error
    (tmp_path / "busy").mkdir()
    with FileLock(tmp_path / "busy" / ".lock"):
        assert "Another process" in boxexp_says("train", *QUICK, "hydra.run.dir=busy").error


def test_a_run_cut_short_validates_where_it_stops_and_a_tilde_is_home(boxexp_says, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    short = "trainer.max_epochs=50", "schedule.validate_every=50", "+trainer.max_steps=7"
    assert boxexp_says("train", *QUICK, *short, "hydra.run.dir=~/run").error is None
    assert json.loads((tmp_path / "home/run/result.json").read_text())["best_epoch"] == 7


def test_runs_in_the_same_second_get_their_own_folders(boxexp_says, tmp_path):
    for _ in range(4):
        boxexp_says("train", *QUICK)
    assert len(list(tmp_path.glob("outputs/toy_box/*/result.json"))) == 4


def test_a_loss_that_turns_non_finite_stops_the_run_and_keeps_the_last_good_model(
    boxexp_says, mammals_file, tmp_path, monkeypatch
):
    loss = FusedEngine.loss
    monkeypatch.setattr(
        FusedEngine, "loss", lambda self, batch, step: loss(self, batch, step) if step < 25 else math.nan
    )
    said = boxexp_says(
        "train",
        BOX,
        f"data.path={mammals_file}",
        "data.min_batches=1",
        "schedule.validate_every=10",
        "hydra.run.dir=run",
    )
    assert "finite in epoch 25" in said.error
    assert "from epoch 20" in said.error
    assert np.isfinite(boxexp.load("run").embeddings.theta).all()
    assert not (tmp_path / "run" / "result.json").exists()


@pytest.mark.parametrize("engine", ["fused", "autograd"])
def test_a_real_overflow_is_caught_on_both_engines(boxexp_says, mammals_file, engine):
    said = boxexp_says(
        "train", BOX, f"data.path={mammals_file}", "optimizer.lr=1e38", f"engine={engine}", "hydra.run.dir=run"
    )
    assert "stopped being finite" in said.error
    assert "holds no model" in boxexp_says("query", "run", "--ancestors", "dog.n.01").error  # not the random start


def test_a_reader_that_stops_early_gets_no_error(boxexp_says, mammals_file, monkeypatch):
    monkeypatch.setattr("boxexp.cli.train.print_result", Mock(side_effect=BrokenPipeError))
    said = boxexp_says("train", BOX, f"data.path={mammals_file}", "trainer.max_epochs=1", "hydra.run.dir=run")
    assert (said.error, "Error" in said.err) == (141, False)


def test_the_libraries_and_the_help_load_no_framework(python):
    heavy = "'torch', 'tensorflow', 'hydra', 'pytorch_lightning', 'numba'"
    code = "import sys, {}; print(sorted({{" + heavy + "}} & set(sys.modules)))"
    assert python("-c", code.format("boxexp.box, boxexp.hyperbolic, boxexp.cli.query, boxexp.cli.export")) == "[]\n"
    assert python("-c", code.format("boxexp.box.embedding, boxexp.hyperbolic.losses")) == "['torch']\n"


@pytest.mark.slow
def test_a_wheel_trains_outside_the_checkout_to_the_same_model_under_another_hash_seed(python, train, wheel, tmp_path):
    assert (wheel / "boxexp/hierarchy/assets/WORDNET-LICENSE").exists()
    overrides = BOX, "data.subtree=mammal", "trainer.max_epochs=5"
    here = train(*overrides)

    offline = "import socket; socket.socket.connect = socket.getaddrinfo = None; import boxexp.cli.main as cli"
    code = f"{offline}; assert '/wheel' in cli.__file__; cli.main()"
    python("-c", code, "train", *overrides, "hydra.run.dir=run", PYTHONPATH=str(wheel), PYTHONHASHSEED="7")
    assert (tmp_path / "run/model.safetensors").read_bytes() == (here.folder / "model.safetensors").read_bytes()
