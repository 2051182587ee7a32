"""Training a model that places terms, and `place` and `audit`."""

import csv
import json
import shutil
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from scipy.special import expit, log_expit

import boxexp
from boxexp.encoders.vector_cache import VectorCache
from boxexp.errors import UserError
from boxexp.metrics.calibration import fit_platt, probabilities
from boxexp.runs.folder import read_history, read_result
from boxexp.tasks import TaskModule
from boxexp.tasks.placement.metrics import METRICS, PlacementPredictions
from boxexp.tasks.placement.taxonomy import Term
from boxexp.tasks.placement.term_encoder import TermEncoder

FORMAT_1 = Path(__file__).parent / "format_1"


@pytest.fixture(scope="session")
def run(train, few_terms):
    return train(*few_terms)


@pytest.fixture(scope="session")
def model(run):
    return boxexp.load(run.folder)


def table(text):
    header, *rows = (line.split("\t") for line in text.splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_a_run_reports_its_placements_beside_the_baselines(run):
    assert run.metrics["test/hits1"] == run.metrics["test/string_hits1"] == 1  # each name ends in its parent's
    assert run.metrics["test/cosine_hits1"] < 1
    assert {"test/vote_hits1", "test/name_alone_hits1", "test/sure_share", "test/sure_hits1"} < set(run.metrics)
    assert "The saved model knows all 75 nodes" in run.result["summary"][-1]


def test_place_ranks_parents_from_a_moved_folder(boxexp_says, run, model, tmp_path):
    shutil.copytree(run.folder, tmp_path / "moved")
    said = boxexp_says("place", tmp_path / "moved", "noisy goat\tThe goat is rather noisy", "--top", 3)
    rows, placed = table(said.out), model.place("noisy goat", "The goat is rather noisy", top=3)
    assert said.out.startswith("term\tparent\trank\tscore\tpath\tstatus\tduplicate_of\nnoisy goat\tn-goat\t1\t")
    assert (said.err, rows[0]["path"], [row["rank"] for row in rows]) == ("", "thing > animal > goat", ["1", "2", "3"])
    assert [float(row["score"]) for row in rows] == pytest.approx([one.probability for one in placed], abs=1e-4)
    assert 1 > placed[0].probability > placed[1].probability >= placed[2].probability > 0


def test_every_line_is_ranked_in_order_and_odd_ones_get_a_note(boxexp_says, run, tmp_path):
    names = ["quiet bus", "Park Dog", "犬", "quiet bus", "cat " * 5000 + "cat", "?!", "a\x1b[2Jb"]
    (tmp_path / "new.txt").write_text("\n".join(names), "utf-8")
    said = boxexp_says("place", run.folder, "--terms", tmp_path / "new.txt", "--top", 1)
    rows = table(said.out)
    assert [row["term"] for row in rows] == [*names[:-1], r"a\x1b[2Jb"]
    assert rows[3] == rows[0] | {"status": "duplicate", "duplicate_of": "quiet bus"}
    assert all(0 <= float(row["score"]) <= 1 for row in rows)
    first, there, foreign, cut = said.err.splitlines()
    assert "is read as data" in first
    assert ("Park Dog" in there, "犬" in foreign, "cuts 1 of 6 short" in cut) == (True, True, True)


def test_a_run_knows_its_nodes_by_their_synonyms(boxexp_says, train, few_terms, taxonomy_rows, tmp_path):
    rows = [(*row, "hound" if row[0] == "n-dog" else "") for row in taxonomy_rows]
    with (tmp_path / "taxonomy.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "name", "definition", "parent_id", "synonyms"), *rows])
    run, plain = train(*few_terms, f"data.path={tmp_path / 'taxonomy.csv'}"), train(*few_terms)
    said = boxexp_says("place", run.folder, "Hound")
    assert ("'Hound = dog'" in said.err, table(said.out)[0]["duplicate_of"]) == (True, "n-dog")
    assert run.result["data"]["fingerprint"] == plain.result["data"]["fingerprint"]


def test_first_choices_can_be_added_and_embedded_again(model, taxonomy_rows, tmp_path):
    dog, cat = "The dog in the park", "The cat in the park"
    terms = {"quiet bus": "", "n-animal": dog, "n-car": cat, "n-cat": "The car in the park"}  # three are nodes' ids
    chosen = dict(zip(terms, (placements[0].parent for placements in model.place_all(terms.items())), strict=True))
    assert (chosen["n-car"], model.place("n-cat", terms["n-cat"])[0].parent) == ("n-cat", "n-car")  # a cycle, if apart
    edges = [(row[0], row[3]) for row in taxonomy_rows[1:]] + [*chosen.items()]
    assert nx.is_directed_acyclic_graph(nx.DiGraph(edges))
    assert boxexp.embed(edges, out=tmp_path / "grown").holds("quiet bus", "n-vehicle")


def test_a_file_for_a_spreadsheet_keeps_text_as_text(boxexp_says, run, tmp_path):
    assert boxexp_says("place", run.folder, "=café, dog", "--top", 1, "--out", tmp_path / "placed.csv").out == ""
    with (tmp_path / "placed.csv").open(encoding="utf-8-sig") as file:
        [row] = csv.DictReader(file)
    assert (row["term"], row["parent"]) == ("'=café, dog", "n-dog")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["place", " "], "the name is empty"),
        (["place"], "either a TEXT"),
        (["place", "dog", "--top", 0], "--top must be at least 1"),
        (["place", "--terms", "no-such-file"], "Cannot read no-such-file"),
        (["audit", "--out", "findings.ods"], "must end in .csv or .xlsx"),
        (["query", "--ancestors", "dog"], "boxexp place RUN TEXT"),
    ],
)
def test_a_mistake_in_a_command_is_explained(boxexp_says, run, arguments, words):
    said = boxexp_says(arguments[0], run.folder, *arguments[1:])
    assert (words in said.error, said.out) == (True, "")


def test_other_tasks_and_other_types_are_refused(boxexp_says, model):
    assert "does not place terms" in boxexp_says("audit", FORMAT_1.parents[2] / "embeddings/format_1/exact").error
    for terms, words in [("dog", "use place"), ([3], "and 3 is not"), ([""], "needs a name")]:
        with pytest.raises(UserError, match=words):
            model.place_all(terms)


def test_audit_finds_a_moved_node_its_real_parent_and_an_implied_edge(
    boxexp_says, train, few_terms, taxonomy_rows, write_taxonomy
):
    rows = [(*row[:3], "n-boat") if row[0] == "n-park-cat" else row for row in taxonomy_rows]
    more = ("n-town-bus", "town bus", "The bus in the town", "n-vehicle"), ("twin", "Yard Cars", "The car", "n-car")
    found = table(boxexp_says("audit", train(*few_terms, f"data.path={write_taxonomy([*rows, *more])}").folder).out)
    assert [(row["finding"], row["child"], row["parent"], row["alternative"]) for row in found] == [
        ("suspect", "n-park-cat", "n-boat", "n-cat"),
        ("redundant", "n-town-bus", "n-vehicle", ""),
        ("duplicate", "twin", "n-car", "n-yard-car"),
    ]
    assert all(0.5 <= float(row["score"]) <= 1 for row in found)


def test_audit_lists_nothing_in_a_faultless_taxonomy(boxexp_says, run):
    said = boxexp_says("audit", run.folder)
    assert (table(said.out), "Nothing is likely wrong" in said.err) == ([], True)


def test_calibration_mends_an_overconfident_ranker():
    rng = np.random.default_rng(0)
    odds = rng.uniform(-6, 6, (3000, 3))
    line = fit_platt(log_expit(odds), rng.random(odds.shape) < expit(odds / 2 - 1))
    assert probabilities(log_expit(odds), line) == pytest.approx(expit(odds / 2 - 1), abs=0.03)


def test_metrics_have_their_known_values():
    right, chances = np.zeros((4, 12), bool), np.array([[0.9], [0.8], [0.79], [0.1]])
    right[[0, 1, 1, 2], [0, 1, 5, 11]] = True
    predictions = PlacementPredictions(np.ones(1), np.zeros(1), 0.0, right, chances)
    expected = {
        "hits1": 1 / 4,
        "hits10": 1 / 2,
        "mrr": (1 + 1 / 2 + 1 / 12) / 4,
        "sure_share": 1 / 2,
        "sure_hits1": 1 / 2,
    }
    assert {name: metric(predictions) for name, metric in METRICS.items()} == pytest.approx(expected)


def test_a_text_is_encoded_once_for_each_model(tmp_path, monkeypatch, warnings_logged):
    monkeypatch.setenv("BOXEXP_CACHE", str(tmp_path))
    encoder, terms, read = boxexp.load(FORMAT_1)._scorer.terms.encoder, [Term("dog", "Some animal"), Term("cat")], []
    encoder.body.register_forward_hook(lambda *_: read.append(1))
    first, again = (TermEncoder(encoder, cached=True).vectors(terms) for _ in range(2))
    assert (len(read), torch.equal(first, again)) == (1, True)

    next(tmp_path.glob("*.sqlite")).write_text("This is no database, and is long enough to be taken for one." * 9)
    assert torch.equal(first, TermEncoder(encoder, cached=True).vectors(terms))
    assert "Cannot use the cache" in warnings_logged()

    encoder.body.get_input_embeddings().weight.neg_()
    assert not torch.equal(first, TermEncoder(encoder, cached=True).vectors(terms))
    assert len([*tmp_path.glob("*.sqlite")]) == 2


def test_the_first_format_gives_the_answers_that_it_gave(boxexp_says, tmp_path, monkeypatch):
    expected = table((FORMAT_1 / "answers.tsv").read_text())
    found = table(boxexp_says("place", FORMAT_1, "--terms", FORMAT_1 / "terms.tsv", "--top", 2).out)
    assert [float(row.pop("score")) for row in found] == pytest.approx(
        [float(r.pop("score")) for r in expected], abs=2e-3
    )
    assert [{key: row[key] for key in expected[0]} for row in found] == expected

    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("BOXEXP_CACHE", str(tmp_path))
    assert VectorCache("example").read(["dog", "cat"]) == {"dog": b"\x00\x3c"}
    (tmp_path / "model.json").write_text(json.dumps(json.loads((FORMAT_1 / "model.json").read_text()) | {"version": 2}))
    assert "needs a newer boxexp" in boxexp_says("place", tmp_path, "dog").error


@pytest.mark.slow
def test_a_model_needs_neither_its_encoder_nor_its_data(few_terms, tiny_transformer, tmp_path, python):
    shutil.copytree(tiny_transformer, tmp_path / "encoder")
    boxexp.train(*few_terms, f"encoder.name={tmp_path / 'encoder'}", out=tmp_path / "run")
    shutil.rmtree(tmp_path / "encoder")
    cut_off = {"HF_HUB_OFFLINE": "1", "BOXEXP_CACHE": str(tmp_path / "cache")}
    printed = python("-m", "boxexp", "place", (tmp_path / "run").rename(tmp_path / "moved"), "quiet bus", **cut_off)
    assert table(printed)[0]["parent"] == "n-bus"
    assert not (tmp_path / "cache").exists()  # so the terms that a user asks about are kept nowhere


@pytest.mark.slow
@pytest.mark.parametrize(
    "overrides",
    [
        "placement.scorer=ranker",
        "placement.scorer=geometry",
        "placement.scorer=geometry geometry=poincare objective=hcone",
        "encoder=roberta encoder.lr_factor=1 encoder.keep_dropout=false",
        "encoder=lstm encoder.dropout=0",
    ],
)
def test_each_scorer_learns_resumes_and_answers(boxexp_says, few_terms, tmp_path, monkeypatch, overrides):
    def keep_a_copy(module):
        if module.current_epoch == 2:
            shutil.copytree(tmp_path / "whole", tmp_path / "resumed")

    base = [word for word in few_terms if "lstm" not in overrides or not word.startswith("encoder.")]
    with monkeypatch.context() as patch:
        patch.setattr(TaskModule, "on_train_epoch_start", keep_a_copy)
        boxexp.train(*base, *overrides.split(), "threads=1", "data.batch_size=8", out=tmp_path / "whole")
    assert boxexp_says("resume", tmp_path / "resumed").error is None

    history, runs = read_history(tmp_path / "whole"), (tmp_path / "whole", tmp_path / "resumed")
    assert history[-1]["train/loss"] < 0.95 * history[0]["train/loss"]
    assert read_result(runs[0])["metrics"] == read_result(runs[1])["metrics"]
    whole, resumed = map(boxexp.load, runs)
    assert whole.place("quiet bus") == resumed.place("quiet bus")
    assert len([one for one in whole.audit(threshold=0) if one.finding == "suspect"]) == 74  # every edge


@pytest.mark.slow
def test_a_benchmarks_test_terms_change_nothing_before_the_test(train, few_terms, taxonomy_rows, tmp_path):
    def trained(name, rows):
        files = {
            "terms": [f"{one}\t{label}" for one, label, _, _ in rows],
            "desc": [f"{label}\t{definition}" for _, label, definition, _ in rows],
            "taxo": [f"{parent}\t{one}" for one, _, _, parent in rows[1:]],
            "terms.validation": ["3", "13", "23"],
            "terms.test": ["4", "14"],
        }
        (tmp_path / name).mkdir()
        for ending, lines in files.items():
            (tmp_path / name / f"x.{ending}").write_text("\n".join(lines))
        return train(*few_terms, "data.path=null", f"data.split_dir={tmp_path / name}")

    changed = [(row[0], "big car", "noisy", "n-boat") if n in (4, 14) else row for n, row in enumerate(taxonomy_rows)]
    one, other = trained("one", taxonomy_rows), trained("other", changed)
    assert (one.folder / "model.safetensors").read_bytes() == (other.folder / "model.safetensors").read_bytes()
    assert (one.metrics["test/hits1"], other.metrics["test/hits1"]) == (1, 0)


@pytest.mark.slow
@pytest.mark.parametrize("edges", ["a,b b,c c,d", "a,r b,r c,r", "a,x b,y c,z d,x"])
def test_the_smallest_taxonomies_train_and_answer(train, few_terms, tmp_path, edges):
    (tmp_path / "small.csv").write_text("\n".join(["child,parent", *edges.split()]))
    run = train(*few_terms, f"data.path={tmp_path / 'small.csv'}")
    assert "name their column in data.definition" in run.result["summary"][0]
    small = boxexp.load(run.folder)
    assert {one.parent for one in small.place("e", top=100)} == set(edges) - {",", " "}
    assert sum(one.finding == "suspect" for one in small.audit(threshold=0)) == edges.count(",")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ("trainer.devices=2", "trains on one device"),
        ("encoder=roberta placement.scorer=both", "placement.scorer=geometry to tune the encoder"),
        ("placement.scorer=ranker geometry=order objective=margin", "has no geometry"),
        ("placement.scorer=best", "both, ranker or geometry"),
        ("regularizer=volume", "regularizer=none"),
        ("data.split_dir=published", "not both"),
    ],
)
def test_settings_that_cannot_work_are_refused(boxexp_says, few_terms, tmp_path, overrides, words):
    assert words in boxexp_says("train", *few_terms, *overrides.split(), f"hydra.run.dir={tmp_path}").error


@pytest.mark.slow
def test_the_frozen_encoder_serves_sentences_too(train, pairs_file, tiny_transformer):
    frozen = "encoder=frozen", f"encoder.name={tiny_transformer}", "trainer.max_epochs=6", "trainer.accelerator=cpu"
    run = train("experiment=mnli_lstm", f"data.path={pairs_file}", *frozen)
    model = boxexp.load(run.folder)
    true, false = model.score("The old dog is in the park.", ["Some animal is there.", "Some vehicle is there."])
    pretrained = load_file(tiny_transformer / "model.safetensors")["embeddings.word_embeddings.weight"]
    assert (model.encoder.body.embeddings.word_embeddings.weight.numpy() == pretrained).all()
    assert true != false
    assert (history := read_history(run.folder))[-1]["train/loss"] < 0.9 * history[0]["train/loss"]
