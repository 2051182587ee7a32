"""No command replaces an input, a run's own file, or a file that it did not write and the user did not name."""

import shutil
from pathlib import Path

import pytest
from fixtures.toy import SWEEP
from fixtures.tree import FILE, TREE

import boxexp

RELEASED = Path(__file__).parents[1] / "released"
HIERARCHY = "child\tparent\ndog\tanimal\ncat\tanimal\n"


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("spelling", ["animals.tsv", "run/../animals.tsv", "link.tsv", "hard.tsv", "here/animals.tsv"])
def test_export_keeps_the_hierarchy(boxexp_says, spelling):
    Path("animals.tsv").write_text(HIERARCHY)
    Path("link.tsv").symlink_to("animals.tsv")
    Path("hard.tsv").hardlink_to("animals.tsv")
    Path("here").symlink_to(".")
    boxexp.embed("animals.tsv", "run")
    assert "is an input" in boxexp_says("export", "run", "--out", spelling).error
    assert Path(spelling).read_text() == HIERARCHY


def test_export_keeps_a_hierarchy_that_moved_with_its_run(boxexp_says):
    Path("project").mkdir()
    Path("project/animals.tsv").write_text(HIERARCHY)
    boxexp.embed("project/animals.tsv", "project/run")
    Path("project").rename("moved")
    assert "is an input" in boxexp_says("export", "moved/run", "--out", "moved/animals.tsv").error


def test_a_file_that_the_user_names_is_replaced(boxexp_says):
    boxexp.embed(FILE, "run")
    Path("boxes.tsv").write_text("old")
    assert boxexp_says("export", "run", "--out", "boxes.tsv").error is None
    assert Path("boxes.tsv").read_text().startswith("name\t")


def test_place_and_audit_keep_their_inputs_and_every_runs_files(train, boxexp_says, few_terms):
    run, other = train(*few_terms), shutil.copytree(train("experiment=wordnet_box", *TREE).folder, Path("other"))
    Path("terms.csv").write_text("old dog\n")
    for out in (Path(run.result["config"]["data"]["path"]), other / "metrics.csv", Path("terms.csv")):
        before = out.read_bytes()
        assert boxexp_says("place", run.folder, "--terms", "terms.csv", "--out", out).error
        assert out.name == "terms.csv" or boxexp_says("audit", run.folder, "--out", out).error
        assert out.read_bytes() == before


def test_plot_replaces_only_its_own_picture(boxexp_says):
    boxexp.embed([("dog", "animal")], "run")
    assert [boxexp_says("plot", "run").error for _ in range(2)] == [None, None]
    Path("run/plot.png").write_text("mine")
    assert "not written by boxexp" in boxexp_says("plot", "run").error
    assert Path("run/plot.png").read_text() == "mine"


@pytest.mark.parametrize("name", ["table.tex", "numbers.csv", "multirun.yaml"])
def test_a_sweep_refuses_before_training_to_replace_a_users_file(boxexp_says, name):
    Path("paper").mkdir()
    Path("paper", name).write_text("mine")
    assert name in boxexp_says(*SWEEP, "seed=0", "hydra.sweep.dir=paper").error
    assert contents("paper") == {Path("paper", name): b"mine"}


def test_a_sweep_replaces_its_own_table_unless_it_was_edited(boxexp_says):
    assert [boxexp_says(*SWEEP, seeds, "hydra.sweep.dir=sweep").error for seeds in ("seed=0", "seed=0,1")] == [None] * 2
    Path("sweep/table.tex").write_text(edited := Path("sweep/table.tex").read_text() + "% mine")
    assert "has been edited" in boxexp_says(*SWEEP, "seed=0", "hydra.sweep.dir=sweep").error
    assert Path("sweep/table.tex").read_text() == edited


def test_a_sweep_of_an_earlier_release_keeps_its_old_table(boxexp_says):
    shutil.copytree(RELEASED / "0.1.0" / "sweep", "sweep")
    Path("sweep/table.tex").write_text("whose?")
    assert boxexp_says(*SWEEP, "seed=0", "hydra.sweep.dir=sweep").error is None
    assert Path("sweep/table.tex.old1").read_text() == "whose?"


def test_a_ledger_of_format_1_is_read(boxexp_says):
    shutil.copytree(RELEASED / "0.3.0" / "finished" / "boxes", "run")
    assert boxexp_says("plot", "run", "--curves").error is None
    assert not [*Path("run").glob("*.old*")]


def test_reproduce_refuses_before_training_to_replace_a_users_report(boxexp_says):
    Path("report.md").write_text("mine")
    assert "report.md" in boxexp_says("reproduce", "box-figure3", "--out", ".", "--jobs", 1).error
    assert contents(".") == {Path("report.md"): b"mine"}


def test_a_run_refuses_a_folder_with_a_file_of_the_name_of_its_figure():
    Path("figure3.png").write_text("mine")
    with pytest.raises(ValueError, match=r"figure3\.png"):
        boxexp.train("experiment=toy_box", out=".")


def test_save_replaces_only_a_model_that_was_saved_alone():
    model, other = boxexp.embed(FILE, "run"), boxexp.embed([("dog", "animal")], "other")
    Path("hub").mkdir()
    Path("hub/model.safetensors").write_text("another library's")
    before = contents(".")
    for folder in ("other", "hub"):
        with pytest.raises(ValueError, match=folder):
            model.save(folder)
    assert contents(".") == before
    other.save("alone")
    model.save("alone")
    assert boxexp.load("alone").names == model.names
