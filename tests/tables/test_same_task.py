"""A winner is named only among runs that did the same task."""

import json
import shutil
from pathlib import Path

import pytest
import yaml
from fixtures.toy import SWEEP
from fixtures.tree import FILE, QUIET, TREE

BOXES = "experiment=wordnet_box", *TREE


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def seeds_of(train, name, *overrides):
    for seed in (0, 1):
        shutil.copytree(train(*overrides, f"seed={seed}").folder, Path(name, str(seed)))
    return name


@pytest.mark.parametrize(
    ("ours", "theirs", "difference"),
    [
        ((), ("start_from=exact",), "protocol"),
        ((), ("data.closure_percent=50",), "data.closure_percent"),
        (("data.closure_percent=0",), ("experiment=wordnet_uhcone", "data.direct_edges=true"), "data.hide_directions"),
    ],
)
def test_compare_names_what_training_was_given_and_no_winner(train, boxexp_says, ours, theirs, difference):
    said = boxexp_says("compare", train(*BOXES, *ours).folder, train(*BOXES, *theirs).folder)
    assert said.error is None
    assert ("test/f1" in said.out, difference in said.out, "better" in said.out) == (True, True, False)


def test_compare_refuses_other_test_data(train, boxexp_says):
    said = boxexp_says("compare", train(*BOXES).folder, train(*BOXES, "data.split_seed=1").folder)
    assert "tested on different data (data.split_seed)" in said.error


def test_compare_refuses_sweeps_of_other_episodes(train, boxexp_says, few_birds):
    birds = "experiment=cub_protonet", *few_birds, "trainer.max_epochs=1", "figure=null", "data.num_workers=0"
    folders = [seeds_of(train, f"ways{ways}", *birds, f"data.ways={ways}") for ways in (2, 3)]
    assert "data.ways" in boxexp_says("compare", *folders).error


def test_compare_pairs_seeds_that_each_have_a_split(train, boxexp_says):
    folders = [seeds_of(train, f"dim{dim}", *BOXES, "data.split_seed=${seed}", f"dim={dim}") for dim in (2, 5)]
    assert "better" in boxexp_says("compare", *folders).out


@pytest.mark.slow
def test_compare_tells_of_a_failed_seed_and_refuses_seeds_of_other_code(train, boxexp_says):
    folders = [seeds_of(train, f"dim{dim}", *BOXES, f"dim={dim}") for dim in (2, 5)]
    Path("dim2/2").mkdir()
    job = {"format": 1, "overrides": ["seed=2"], "stamp": "", "error": "The loss exploded."}
    Path("dim2/2/job.json").write_text(json.dumps(job))
    out = boxexp_says("compare", *folders).out
    assert ("seed=2 failed" in out, "The loss exploded." in out, "better" in out) == (True, True, False)

    result = json.loads(Path("dim5/1/result.json").read_text())
    Path("dim5/1/result.json").write_text(json.dumps(result | {"source": {"digest": "another", "commit": None}}))
    assert "different code" in boxexp_says("compare", *folders).error


@pytest.mark.parametrize(
    ("swept", "note"),
    [
        ("experiment=wordnet_box,wordnet_order", None),
        ("experiment=wordnet_order,wordnet_exact", "the protocol"),
        ("experiment=wordnet_exact data.closure_percent=0,50 dim=1", "data.closure_percent"),
        ("experiment=wordnet_order data.split_seed=0,1", "tested on different data"),
    ],
)
@pytest.mark.slow
def test_a_sweep_marks_the_best_only_within_one_task(boxexp_says, swept, note):
    short = TREE if note is None else [f"data.path={FILE}"]
    said = boxexp_says("train", "-m", *QUIET, *swept.split(), *short, "hydra.sweep.dir=sweep")
    assert said.error is None
    markdown, latex = (Path("sweep", name).read_text() for name in ("table.md", "table.tex"))
    assert ("**" in markdown, "textbf" in latex) == (note is None, note is None)
    assert note is None or note in said.out


def test_a_table_neither_marks_nor_judges_rows_of_other_tasks(boxexp_says):
    rows = [{"name": "Learned", "overrides": []}, {"name": "From exact", "overrides": ["start_from=exact"]}]
    claim = {"says": "Exact is best.", "row": "From exact", "above": ["Learned"]}
    table = {"title": "T", "metric": "test/f1", "overrides": [*BOXES], "seeds": [0, 1], "rows": rows, "claims": [claim]}
    Path("mine.yaml").write_text(yaml.safe_dump(table))
    out = boxexp_says("reproduce", "mine.yaml", "--out", "out", "--jobs", 1, "threads=1").out
    assert '"Exact is best." Not decided. Its rows were given different things in training (the protocol' in out
    assert "textbf" not in Path("out/mine.tex").read_text()


def test_seeds_that_are_forced_still_make_one_row(boxexp_says):
    assert boxexp_says(*SWEEP, "++seed=0,1", "hydra.sweep.dir=sweep").error is None
    [_, row] = Path("sweep/table.csv").read_text().splitlines()
    assert row.split(",")[1] == "2"


def test_another_precision_is_another_run(boxexp_says):
    for precision in ("32-true", "64-true"):
        assert boxexp_says(*SWEEP, "seed=0", f"trainer.precision={precision}", "hydra.sweep.dir=sweep").error is None
    results = [json.loads(path.read_text()) for path in sorted(Path("sweep").glob("*/result.json"))]
    assert [result["hardware"]["precision"] for result in results] == ["32-true", "64-true"]


@pytest.mark.slow
def test_reproduce_notes_a_precision_and_claims_no_reproduction(boxexp_says):
    out = boxexp_says("reproduce", "box-figure3", "trainer.precision=64-true", "--out", "out", "--jobs", 1).out
    assert "box-figure3: Not comparable. Changed on the command line: trainer.precision=64-true." in out
