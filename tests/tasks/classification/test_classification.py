import csv
import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import openpyxl
import pytest
from fixtures.items import LEAVES, arff, feature_rows, write_csv
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import boxexp
from boxexp import HierarchicalClassifier
from boxexp.cli.printing import _print_training
from boxexp.config.composition import config_for, options
from boxexp.tasks import BaseModule
from boxexp.training import callbacks
from boxexp.training.history import Epochs

QUIET = "threads=1", "trainer.enable_progress_bar=false"
STORED = Path(__file__).parent / "format_1"


def table_of(said):
    assert said.error is None
    return [line.split("\t") for line in said.out.splitlines()]


def value_of(overrides, key):
    return next(word.partition("=")[2] for word in overrides if word.startswith(f"{key}="))


@pytest.mark.parametrize(
    "head", [head if head == "max" else pytest.param(head, marks=pytest.mark.slow) for head in options("head")]
)
def test_each_head_learns_features_and_its_saved_model_gives_the_runs_figure(train, few_features, head):
    run = train(*few_features, f"head={head}")
    assert run.metrics["test/accuracy"] > 0.9
    model = boxexp.load(run.folder)
    within = model.predict_proba(Path(value_of(few_features, "data.path"), "toy.test.arff"))
    truth = [[f"{row[3]}/".startswith(f"{name}/") for name in model.names] for row in feature_rows(40, 2)]
    assert average_precision_score(truth, within, average="micro") == pytest.approx(run.metrics["test/auprc"], abs=1e-3)


def test_features_from_an_array_a_table_and_the_command_line(train, few_features, boxexp_says, tmp_path):
    run = train(*few_features, "head=max").folder
    model = boxexp.load(run)
    expected = model.predict_proba([[3, 3, "red"], [-3, -3, None]])
    np.testing.assert_array_equal(model.predict_proba(np.array([[3, 3, 1, 0], [-3, -3, np.nan, np.nan]])), expected)
    rows = [("colour", "id", "f 2", "f1", "label"), ("red", "p", 3, 3, "old"), ("", "q", -3, -3, "")]
    items = write_csv(tmp_path / "items.csv", rows)
    assert boxexp_says("classify", run, "--items", items, "--out", tmp_path / "out.csv").error is None
    header, first, second = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert header == ["item", "label", "rank", "score", "path", "id", "input_label"]
    assert (first[:3], first[5:], second[:2]) == (["p", "a/y", "1"], ["p", "old"], ["q", "b/y/z"])
    assert float(first[3]) == pytest.approx(expected[0, model.names.index("a/y")], abs=1e-4)

    assert table_of(boxexp_says("classify", run, "3, 0, red"))[1][1] == "a/x"
    assert "expected 3 features, and there are 2" in boxexp_says("classify", run, "3,0").error
    assert (
        "lacks 1 of the 3 features: 'f1'"
        in boxexp_says("classify", run, "--items", write_csv(items, [row[:3] for row in rows])).error
    )
    misspelt = write_csv(items, [*rows, ("Gren", "r", 0, 0, "")])
    said = boxexp_says("classify", run, "--items", misspelt)
    assert re.search(r"items\.csv, line 4: colour is 'Gren', .* The nearest is 'green'", said.error)
    assert not said.out
    with pytest.raises(ValueError, match="expected 3 features, and there are 5"):
        model.predict_proba(np.ones((2, 5)))


def test_an_item_between_two_leaves_goes_to_their_parent_if_the_user_must_be_sure(train, few_features):
    model = boxexp.load(train(*few_features, "head=softmax").folder)
    items = [[3, second, "red"] for second in np.linspace(0, 3, 200)]
    deepest = [chosen[0].label for chosen in model.deepest(items, 0.8)]
    assert [*dict.fromkeys(deepest)] == ["a/x", "a", "a/y"]
    assert not any(model.deepest([[0, 0, None]], 1))


def test_validation_items_choose_with_a_network_that_never_met_them(train, few_features, tmp_path):
    """Their labels are all wrong here, so a network that had learned them would score well."""
    wrong = [(x + 20, y + 20, colour, "unused") for x, y, colour, _ in feature_rows(40, 1)]
    (tmp_path / "wrong.arff").write_text(arff(wrong))
    run = train(*few_features, f"data.val_path={tmp_path / 'wrong.arff'}", "schedule.validate_every=6")
    assert run.metrics["val/accuracy"] == 0
    [chosen] = boxexp.load(run.folder).classify([[20, 20, "red"]], top=2)
    assert "unused" in {choice.label for choice in chosen}


def test_texts_are_classified_beside_three_baselines(train, few_texts, boxexp_says):
    run = train(*few_texts)
    assert run.metrics["test/accuracy"] >= 7 / 8
    assert run.result["dim"] == 32  # the encoder's width
    assert {f"test/{name}_hierarchical_f1" for name in ("cosine", "neighbours", "svm")} <= run.metrics.keys()
    assert run.metrics["test/svm_accuracy"] >= 7 / 8
    evaluated = json.loads(boxexp_says("evaluate", run.folder, "--json").out)
    assert evaluated == pytest.approx({name[5:]: value for name, value in run.metrics.items() if "test/" in name})

    header, *rows = table_of(boxexp_says("classify", run.folder, "goat", "--top", 3))  # of which there is no example
    assert header == ["item", "label", "rank", "score", "path"]
    assert (rows[0][:3], rows[0][4]) == (["goat", "n-goat", "1"], "thing > animal > goat")
    assert float(rows[0][3]) > float(rows[1][3]) >= float(rows[2][3])


def test_a_run_is_headed_with_its_encoders_width(train, few_texts, capsys):
    run = train(*few_texts)
    _print_training(run.result, run.folder)
    assert "categorize at dim 32," in capsys.readouterr().out


def test_the_titles_of_a_data_frame_are_not_taken_for_texts(train, few_texts):
    with pytest.raises(ValueError, match="Give the column of texts"):
        boxexp.load(train(*few_texts).folder).predict_proba(SimpleNamespace(columns=["text"]))


@pytest.mark.slow
@pytest.mark.parametrize("head", ["max", "box"])
def test_other_heads_learn_texts(train, few_texts, head):
    run = train(*few_texts, f"head={head}", "baselines=false", "trainer.max_epochs=60")
    assert run.metrics["test/accuracy"] > 0.8


def test_a_taxonomy_alone_is_enough(train, few_texts):
    run = train(*(word for word in few_texts if not word.startswith("data.path")), "baselines=false")
    assert run.metrics["test/accuracy"] > 0.5  # by spelling alone, as this encoder is random; chance is 1 in 8
    assert "No item is held out" in run.result["warnings"][0]


def test_a_sheet_keeps_its_rows_its_columns_and_its_text(train, few_texts, boxexp_says, tmp_path):
    run = train(*few_texts).folder
    rows = [
        ("sku", "text", "score"),
        ("007", "=old dog in the park", "+1"),
        ("008", "", "x"),
        ("009", "old bus", ""),
        ("010", " ", ""),
    ]
    items = write_csv(tmp_path / "items.csv", rows)
    for name in ("out.xlsx", "out.csv"):
        (tmp_path / name).write_text("corrected by hand")
        said = boxexp_says("classify", run, "--items", items, "--out", tmp_path / name)
        assert "Items: 4. With no label: 2." in said.err
        assert (tmp_path / name.replace(".", ".old1.")).read_text() == "corrected by hand"
    header, *cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows
    assert [cell.value for cell in header][5:] == ["sku", "input_score"]
    assert [(row[1].value, row[5].value) for row in cells] == [
        ("n-dog", "007"),
        (None, "008"),
        ("n-bus", "009"),
        (None, "010"),
    ]
    assert (cells[0][0].value, cells[0][0].data_type) == ("=old dog in the park", "s")
    assert "\n'=old dog in the park," in (tmp_path / "out.csv").read_text("utf-8")
    assert boxexp.load(run).predict_proba(items).any(1).tolist() == [True, False, True, False]
    for given in (items, value_of(few_texts, "data.taxonomy")):
        assert boxexp_says("classify", run, "--items", items, "--out", given).error


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        (["experiment=categorize"], "data.taxonomy"),
        (["experiment=hmc"], "data.benchmark"),
        (["experiment=categorize", "encoder=lstm"], "needs encoder=frozen"),
        (["experiment=hmc", "encoder=shallow"], "needs encoder=mlp"),
    ],
)
def test_refusals(overrides, words):
    with pytest.raises(ValueError, match=words):
        boxexp.build(*overrides)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["few_features", "few_texts"])
def test_a_stopped_run_ends_as_an_unbroken_one(request, kind, train, boxexp_says, tmp_path, monkeypatch):
    overrides, log_loss = request.getfixturevalue(kind), BaseModule.log_loss

    def interrupt(module, loss):
        if module.current_epoch == 2:
            raise KeyboardInterrupt
        return log_loss(module, loss)

    with monkeypatch.context() as patch:
        patch.setattr(BaseModule, "log_loss", interrupt)
        patch.setattr(callbacks, "BETWEEN_EPOCHS", 0)
        assert boxexp_says("train", *QUIET, *overrides, f"hydra.run.dir={tmp_path}").error == 130
    assert boxexp_says("resume", tmp_path).error is None
    for name in ("model.safetensors", "metrics.csv"):
        assert (tmp_path / name).read_bytes() == (train(*overrides).folder / name).read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("precision", ["bf16-true", "bf16-mixed", "64-true"])
@pytest.mark.parametrize(("kind", "head"), [("few_features", "max"), ("few_features", "box"), ("few_texts", "softmax")])
def test_other_precisions(request, train, kind, head, precision):
    run = train(*request.getfixturevalue(kind), f"head={head}", f"trainer.precision={precision}")
    assert run.metrics["test/accuracy"] > 0.8


@pytest.mark.parametrize("name", ["features", "texts"])
def test_a_model_of_format_1_answers_as_it_did_wherever_it_is(name, boxexp_says, tmp_path):
    folder = shutil.copytree(STORED / name, tmp_path / "moved")
    rows = table_of(boxexp_says("classify", folder, "--items", folder / "items.csv", "--top", 2))
    stored = [line.split("\t") for line in (folder / "answers.tsv").read_text().splitlines()]
    assert [row[:3] for row in rows] == [row[:3] for row in stored]
    assert [float(row[3]) for row in rows[1:]] == pytest.approx([float(row[3]) for row in stored[1:]], abs=2e-3)


def test_the_estimators_defaults_are_those_of_hmc():
    config = config_for(["experiment=hmc"])
    settings = config["choices"] | config["encoder"] | config["optimizer"] | config["trainer"] | {"dim": config["dim"]}
    defaults = HierarchicalClassifier().get_params()
    assert defaults == {key: settings.get(key) for key in defaults}


def test_the_estimator_may_keep_its_last_epoch_and_writes_no_file(tmp_path, monkeypatch):
    validated, add_validation = [], Epochs.add_validation

    def record(epochs, epoch, *others):
        validated.append(epoch)
        add_validation(epochs, epoch, *others)

    monkeypatch.setattr(Epochs, "add_validation", record)
    monkeypatch.chdir(tmp_path)
    HierarchicalClassifier(dim=4, max_epochs=7, random_state=0).fit(np.eye(4), [*"abab"])
    assert (validated, [*tmp_path.iterdir()]) == ([5, 7], [])


@pytest.mark.slow
def test_the_estimator_in_a_pipeline_and_a_search(tmp_path):
    rows = [*feature_rows(90, 0)]
    X, y = np.array([row[:2] for row in rows]), [row[3] for row in rows]
    hierarchy = [(leaf, leaf[0]) for leaf in LEAVES]
    pipeline = make_pipeline(StandardScaler(), HierarchicalClassifier(hierarchy, dim=32, max_epochs=40, random_state=0))
    search = GridSearchCV(pipeline, {"hierarchicalclassifier__lr": [1e-7, 0.03]}, cv=2).fit(X, y)
    assert (search.best_params_, search.score(X, y) > 0.9) == ({"hierarchicalclassifier__lr": 0.03}, True)
    search.best_estimator_[-1].model_.save(tmp_path)
    assert sorted(boxexp.load(tmp_path).names) == sorted([*LEAVES, "a", "b"])
    with pytest.raises(ValueError, match="y: The taxonomy has no node 'c'"):
        pipeline.fit(X, ["c", *y[1:]])


@pytest.mark.slow
@parametrize_with_checks([HierarchicalClassifier(dim=32, max_epochs=20)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)
