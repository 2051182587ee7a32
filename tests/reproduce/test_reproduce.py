import csv
import re
import shutil
import statistics
import subprocess

import pytest
import torch
import yaml

from boxexp.config.composition import config_for, options
from boxexp.errors import UserError
from boxexp.io.download import git_blob_id
from boxexp.reproduce.plan import find_input
from boxexp.reproduce.spec import TABLES, read_tables
from boxexp.reproduce.winners import apply_winners
from boxexp.runs.folder import read_history, read_result
from boxexp.tables.published import published_figure
from boxexp.tasks.graph import split_files
from boxexp.tasks.graph.datamodule import GraphDataModule
from boxexp.training import run as running

QUOTED = {"box-table5": 8, "box-table6": 2, "uhcone-table1": 60, "uhcone-table2": 6, "records": 16}
# The only cells of Table 5 that leave the paper's unweighted loss. The table lists them among its departures.
DECLARED_WEIGHTS = {("No regulariser", "0%"): 0.08, ("No regulariser", "10%"): 0.08, ("Regularised", "0%"): 0.2}
AWKWARD = r"=1+1 <b>é&犬 100% $x_1$ \input{/no} |[a](b)"


@pytest.fixture
def declared(mammals_file, tmp_path):
    shutil.copy(mammals_file, data := tmp_path / "my data, v=2.csv")
    return {
        "title": f"Mine {AWKWARD}",
        "metric": "test/f1",
        "figure": "curves",
        "seeds": [0, 1],
        "overrides": ["experiment=wordnet_box", f"data.path='{data}'", "trainer.max_epochs=6", "testing=always"],
        "columns": {5: ["dim=5"]},
        "rows": [
            {"name": "Still", "overrides": ["optimizer.lr=0"], "published": [50]},
            {"name": AWKWARD, "overrides": []},
            {"name": "Theirs", "published": [12.5]},
            {"name": "Gain", "gain": [AWKWARD, "Still"]},
        ],
        "claims": [
            {"says": "Learning helps.", "row": AWKWARD, "above": ["Still"]},
            {"says": "Learning harms.", "row": "Still", "above": [AWKWARD]},
        ],
    }


@pytest.fixture
def reproduce(boxexp_says, tmp_path, monkeypatch):
    """Runs a declared table in this process. Its `trained` counts the runs that were carried out."""
    trained, train = [], running.build_module
    monkeypatch.setattr(running, "build_module", lambda *given: trained.append(1) or train(*given))

    def run(table, *more):
        trained.clear()
        (tmp_path / "mine.yaml").write_text(yaml.safe_dump(table))
        said = boxexp_says(
            "reproduce", tmp_path / "mine.yaml", "--out", tmp_path / "out", "--jobs=1", "threads=1", *more
        )
        said.trained = len(trained)
        return said

    return run


def records(tmp_path):
    return list(csv.DictReader((tmp_path / "out" / "mine.csv").open(encoding="utf-8")))


def test_a_users_table_is_filled_from_its_runs_in_every_format(reproduce, declared, tmp_path):
    said, out = reproduce(declared), tmp_path / "out"
    assert (said.error, said.trained) == (None, 4)
    assert said.err.index("4 to do") < said.err.index("[4/4")
    still, moving, quoted, gain = records(tmp_path)
    scores = [100 * read_result(out / still["runs"] / f"seed-{seed}")["metrics"]["test/f1"] for seed in (0, 1)]
    mean, sd = statistics.mean(scores), statistics.stdev(scores)
    assert [float(still[key]) for key in ("mean", "sd", "difference")] == pytest.approx([mean, sd, mean - 50], abs=1e-4)
    assert float(gain["mean"]) == pytest.approx(float(moving["mean"]) - mean, abs=1e-3)
    assert (quoted["published"], quoted["mean"], moving["row"]) == ("12.5", "", f"'{AWKWARD}")

    markdown, page = ((out / name).read_text("utf-8") for name in ("mine.md", "report.html"))
    assert f"[{mean:.1f} ± {sd:.1f}]({still['runs']})" in markdown
    assert "| Theirs |  | 12.5 |" in markdown
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in markdown.splitlines() if line.startswith("|")} == {4, 5}
    assert '"Learning helps." Supported.' in said.out
    assert '"Learning harms." Contradicted.' in said.out
    assert "<b>" not in page
    assert re.findall(r'src="(.{15})', page) == ["data:image/png;"]
    assert all((out / link).is_dir() for link in re.findall(r'href="([^#"]+)"', page))
    if not shutil.which("pdflatex"):
        pytest.skip("the rest needs pdflatex")
    subprocess.run(["pdflatex", "-halt-on-error", "report.tex"], cwd=out, check=True, capture_output=True)


@pytest.mark.slow
def test_runs_are_reused_until_their_config_data_or_code_changes(reproduce, declared, tmp_path, monkeypatch):
    table = declared | {"rows": declared["rows"][:1], "claims": [], "seeds": [0], "figure": None}
    data, first = tmp_path / "my data, v=2.csv", reproduce(table)
    assert (first.trained, reproduce(table).trained, reproduce(table).out) == (1, 0, first.out)
    data.write_text(data.read_text().replace("\n", "\r\n"))
    assert reproduce(table).trained == 0
    data.write_text(data.read_text() + "yeti,mammal.n.01\n")
    assert reproduce(table).trained == 1
    monkeypatch.setattr("boxexp.runs.identity.source_digest", lambda: "edited")
    assert reproduce(table).trained == 1
    cell = tmp_path / "out" / records(tmp_path)[0]["runs"]
    (cell / "seed-0" / "result.json").unlink()
    assert reproduce(table).error is None
    assert len(list(cell.glob("seed-0*/result.json"))) == 3  # the outdated ones are set aside, not deleted

    changed = reproduce(table, "data.negatives=3")
    assert (changed.trained, reproduce(table).trained) == (1, 0)
    assert "Changed on the command line: data.negatives=3" in changed.out


def test_a_failed_cell_is_shown_with_its_reason_while_the_rest_goes_on(reproduce, declared, tmp_path):
    rows = [{"name": name, "overrides": [name]} for name in ("data.negatives=1", "data.negatives=-1")]
    table = declared | {"rows": [*rows, rows[0] | {"name": "odd", "metric": "test/odd"}], "claims": [], "seeds": [0]}
    said = reproduce(table)
    assert "Some cells failed, in mine" in said.error
    good, *bad = records(tmp_path)
    assert float(good["mean"]) > 0
    for record, words in zip(bad, ["cannot be negative", "no metric test/odd"], strict=True):
        assert (record["mean"], words in record["notes"], words in said.out) == ("", True, True)


@pytest.mark.slow
def test_missing_data_fails_its_table_alone_and_wordnet_falls_back(boxexp_says, tmp_path):
    tables, where = ("box-table6", "box-table5", "box-figure3"), ("--data", tmp_path, "--out", tmp_path / "out")
    said = boxexp_says("reproduce", *tables, *where, "--budget=smoke", "--jobs=1", "threads=1")
    assert "Some cells failed, in box-table6." in said.error
    assert all(
        words in said.out for words in ("--data has no mnli", "Not the published split", "meaningless", "mammals")
    )
    assert not any(record["difference"] for record in csv.DictReader((tmp_path / "out" / "box-table5.csv").open()))
    assert (tmp_path / "out" / "box-figure3.png").stat().st_size


@pytest.mark.slow
def test_submitit_runs_a_table(reproduce, declared, tmp_path):
    table = declared | {"rows": declared["rows"][:1], "claims": [], "seeds": [0]}
    said = reproduce(table, "hydra/launcher=submitit_local")
    assert (said.error, said.trained, records(tmp_path)[0]["seeds"]) == (None, 0, "1")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"metrc": "x"}, "metrc"),
        ({"seeds": "all"}, "mine.yaml"),
        ({"rows": [{"name": "a", "overrides": [], "published": [1, 2]}]}, "for each column"),
        ({"rows": [{"name": "a", "overrides": []}]}, "no measured row"),
        ({"rules": [{"budgets": ["huge"]}]}, "not 'huge'"),
        ({"rules": [{"row": "Its old name"}]}, "no measured row 'Its old name'"),
    ],
)
def test_a_bad_declaration_is_refused_before_any_run(reproduce, declared, tmp_path, change, words):
    assert words in reproduce(declared | change).error
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("command", "change", "words"),
    [
        ("reproduce", {"columns": {"": ["geometry=ball"]}}, "--config-dir"),
        ("tune", {"columns": {"": ["geometry=boxes"]}}, "Did you mean 'box'? For one of your own"),
        ("reproduce", {"data": "mine"}, "--data"),
    ],
)
def test_a_forgotten_flag_is_named_before_anything_is_written(boxexp_says, declared, tmp_path, command, change, words):
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(declared | change))
    assert words in boxexp_says(command, tmp_path / "mine.yaml", "--out", tmp_path / "out").error
    assert not (tmp_path / "out").exists()


def test_the_published_split_is_downloaded_checked_and_otherwise_replaced(tmp_path, monkeypatch, served):
    files = {"vocab": "0\ta\n1\tb\n2\tc\n", "valid_neg": "2\t0\n", "test_neg": "1\t0\n", "valid": "0\t2\n"}
    files |= {"test": "0\t2\n", "train_0percent": "0\t1\n1\t2\n", "train_10percent": "0\t1\n1\t2\n"}
    files = {f"noun_closure.tsv.{suffix}": text for suffix, text in files.items()}
    (source := tmp_path / "source").mkdir()
    for name, text in files.items():
        (source / name).write_text(text)
    assert git_blob_id(b"") == "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
    monkeypatch.setattr(split_files, "BLOB_IDS", {name: git_blob_id(text.encode()) for name, text in files.items()})
    monkeypatch.setenv("BOXEXP_CACHE", str(tmp_path / "cache"))
    with served(source) as address:
        monkeypatch.setattr(split_files, "PUBLISHED_URL", address)
        (source / "noun_closure.tsv.train_10percent").write_text("0\t1\n")
        with pytest.raises(UserError, match="checksum is wrong"):
            GraphDataModule(split_dir="published").prepare_data()
        assert "Not the published split" in find_input("wordnet-split", None).remark
        assert GraphDataModule(split_dir=str(source)).split.caveat == "Not the published file: train_10percent."
        (source / "noun_closure.tsv.train_10percent").write_text("0\t1\n1\t2\n")
        assert find_input("wordnet-split", None).overrides == ("data.split_dir=published",)
    assert GraphDataModule(split_dir="published").split.summary["split"] == "as published"


def test_the_plan_has_every_table_and_comes_before_any_download(boxexp_says, monkeypatch, tmp_path):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(split_files, "fetch_published", interrupt)
    said = boxexp_says("reproduce", "--out", tmp_path / "out")
    assert said.error == 130
    assert re.findall(r"^  (\S+) +\d+ runs", said.err, re.MULTILINE) == list(TABLES)
    assert sorted(TABLES) == options("tables")


@pytest.mark.parametrize(("name", "published"), [(name, QUOTED.get(name, 0)) for name in TABLES])
@pytest.mark.slow
def test_every_paper_cell_composes_and_agrees_with_its_experiment_on_the_published_figure(name, published):
    apply_winners(table := read_tables([name])[name], "paper")
    rows = {row.name: row for row in table.rows}
    quoted = [(row, column) for row, column in table.cells("paper") if rows[row].published and not rows[row].metric]
    assert len(quoted) == published
    for (row, column), cell in table.cells("paper").items():
        figure = published_figure(settings := config_for(cell.overrides))
        if (row, column) in quoted and "experiment=wordnet_box_best" not in cell.overrides:  # not the paper's model
            assert rows[row].published[list(table.columns).index(column)] == figure is not None
        if name == "box-table5":
            objective = settings["objective"]
            assert (objective["negative_cap"], objective["stiffness"]) == (0, 0)
            assert objective["negative_weight"] == DECLARED_WEIGHTS.get((row, column), 1)
            assert (settings["choices"]["intersection"], settings["choices"]["volume"]) == ("hard", "soft")
            assert bool(settings["regularizer"]) == (row == "Regularised")


@pytest.mark.parametrize("name", ["uhcone-table1", "box-table5"])
def test_the_laptop_budget_shortens_no_cell_of_wordnet_and_tunes_the_cells_of_a_column_alike(name):
    table, trials = read_tables([name])[name], {}
    apply_winners(table, "laptop")
    for cell in table.cells("laptop").values():
        epochs = [int(word.split("=")[1]) for word in cell.overrides if word.startswith("trainer.max_epochs=")]
        assert (cell.notes, min(epochs, default=200) >= 100) == ({}, True)
        assert len(cell.seeds) >= 3
    for row, column in table.cells("laptop"):
        own = {*table.overrides, *next(r for r in table.rows if r.name == row).overrides, *table.columns[column]}
        trials.setdefault(column, set()).add(sum(len(step.choose) - 1 for step in table.tune if set(step.when) <= own))
    assert all(len(counts) == 1 for counts in trials.values())


@pytest.mark.slow
def test_one_paper_cell_of_each_kind_trains_a_step(
    train, build, mammals_file, pairs_file, tiny_transformer, birds, few_features
):
    small = {
        "hmc": (few_features[1], "data.benchmark=null"),
        "wordnet": (f"data.path={mammals_file}", "data.subtree=null", "data.min_batches=1"),
        "mnli": (f"data.path={pairs_file}", "data.max_pairs=32"),
        "cub": (f"data.path={birds}", *["data.ways=2", "data.queries=1", "data.train_ways=2", "data.train_queries=1"]),
        "toy": (),
        "placement": (f"data.path={mammals_file}", "data.subtree=null", "data.max_terms=64"),
    }
    small["cub"] += "episodes.per_epoch=1", "episodes.validation=1", "episodes.test=1", "episodes.size=16"
    kinds = {}
    for table in read_tables([]).values():
        apply_winners(table, "paper")
        for cell in table.cells("paper").values():
            kinds.setdefault(tuple(w for w in cell.overrides if w.startswith(("experiment=", "encoder="))), cell)
    for (experiment, *_), cell in kinds.items():
        more = (f"encoder.name={tiny_transformer}",) if re.search("roberta|placement", experiment) else ()
        kind = "placement" if "placement" in experiment else re.split("[=_]", experiment)[1]
        more += ("encoder.scale=1", "objective.level_margin=0") * (
            "cub_uhcone" in experiment
        )  # unscaled features all have one norm
        if re.search("exact|reachability", experiment):
            assert train(*cell.overrides, *small[kind][:2]).metrics["val/f1"] == 1
            continue
        overrides = *cell.overrides, *small[kind], *more, "trainer.max_epochs=1"
        run = train(*overrides, "schedule.ramp_share=0")
        assert 0.01 < read_history(run.folder)[-1]["train/loss"] < 1000, experiment
        trained = torch.load(run.folder / "last.ckpt", weights_only=True)["state_dict"]
        moves = [(trained[key] - weight).abs().max() for key, weight in build(*overrides)[0].named_parameters()]
        assert 1e-4 < max(moves) < 100, experiment
    assert len(kinds) >= 12
