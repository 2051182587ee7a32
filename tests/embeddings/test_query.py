import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import boxexp
from boxexp.embeddings.model import GraphModel
from boxexp.embeddings.names import Names
from boxexp.errors import UserError
from boxexp.geometries import ConeSlack, FermiDirac, Poincare
from boxexp.hyperbolic import EntailmentCones
from boxexp.runs.folder import read_history

FIXTURES = Path(__file__).parent / "format_1"
OBO = "".join(
    f"[Term]\nid: {key}\nname: {name}\n" + (f"is_a: {parent}\n\n" if parent else "\n")
    for key, name, parent in [
        ("X:1", "cell", ""),
        ("X:2", "neuron", "X:1"),
        ("X:3", "twin", "X:2"),
        ("X:4", "twin", "X:1"),
    ]
)


def rows(said):
    assert said.error is None
    return [line.split("\t") for line in said.out.splitlines()]


def names(matches):
    return [match.name for match in matches]


def test_questions_by_name(embed, boxexp_says):
    run = embed()

    def ask(*question):
        return [row[0] for row in rows(boxexp_says("query", run, *question))[1:]]

    assert ask("--both", "herb", "fruit") == ["banana"]
    assert ask("--ancestors", "basil") == ["herb", "plant"]
    assert ask("--ancestors", "basil", "--top", "1") == ["herb"]
    assert set(ask("--ancestors", "banana")) == {"herb", "fruit", "plant", "food"}
    assert sorted(ask("--descendants", "nan")) == ["007", "7", "7.0"]
    assert ask("--descendants", "plant")[0] == "herb"
    assert ask("--descendants", "apple") == []


def test_the_nearest_box_has_the_nearest_corners():
    model = boxexp.load(FIXTURES / "gumbel")
    distances = {name: np.linalg.norm(model[name].theta - model["basil"].theta) for name in model.names}
    found = model.nearest("basil", 3)
    assert [-match.score for match in found] == pytest.approx(sorted(distances.values())[1:4])
    assert [-match.score for match in found] == pytest.approx([distances[match.name] for match in found])


@pytest.mark.parametrize("header", ["", "child\tparent\n", "Premise\tHypothesis\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_pairs_come_back_in_order(embed, boxexp_says, tmp_path, header, encoding):
    (tmp_path / "pairs").write_text(f"{header}plant\tbasil\n\n007\tfood\t\nbasil\tplant", encoding, newline="\r\n")
    table = rows(boxexp_says("query", embed(), "--pairs", tmp_path / "pairs"))
    assert table[0] == ["child", "parent", "score", "holds"]
    assert [(*row[:2], row[3]) for row in table[1:]] == [
        ("plant", "basil", "0"),
        ("007", "food", "1"),
        ("basil", "plant", "1"),
    ]
    assert float(table[1][2]) < float(table[3][2]) == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("basil\therb\nbasl\therb\n", "line 2: The model has no node 'basl'. Did you mean 'basil'?"),
        ("basil herb\n", "line 1: expected two names"),
        ("basil\therb\tplant\n", "line 1: expected two names"),
        ("\therb\n", "no node ''"),
        ("", "is empty"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_printed(embed, boxexp_says, tmp_path, text, words):
    (tmp_path / "pairs").write_text(text)
    said = boxexp_says("query", embed(), "--pairs", tmp_path / "pairs")
    assert words in said.error
    assert not said.out


def test_labels_codes_and_the_members_of_a_cycle_all_work(embed, boxexp_says):
    run = embed(f"format-version: 1.2\n\n{OBO}")
    assert rows(boxexp_says("query", run, "--ancestors", "neuron")) == [
        ["name", "score", "label"],
        ["X:1", "0", "cell"],
    ]
    assert "'X:3', 'X:4'" in boxexp_says("query", run, "--ancestors", "twin").error
    paths = boxexp.load(embed("1 - Pets\n20 - Pets > Dogs\n31 - Pets > Dogs > Leads\n", name="paths"))
    assert names(paths.ancestors("31")) == ["Pets > Dogs", "Pets"]
    cycle = boxexp.load(embed("child,parent\na,b\nb,a\nb,top\nleaf,a\ncafé,top\n", "--cycles", "merge", name="cycle"))
    assert cycle.holds(["a", "b", "leaf", "cafe\u0301", "top"], ["b", "a", "b", "top", "b"]).tolist() == [1, 1, 1, 1, 0]


def test_case_and_spacing_count_only_where_they_tell_nodes_apart():
    index = Names(["Whisky", "MARS", "Mars", "7"], {"7": "Red wine"}, synonyms={"7": ["whiSKY"]})
    assert index.find_all(["whisky", "Mars", "MARS", "red  WINE", "whiSKY"]).tolist() == [0, 2, 1, 3, 3]
    with pytest.raises(UserError, match="Use a name: 'MARS', 'Mars'"):
        index.find("mars")


@pytest.mark.parametrize("scorer", [ConeSlack(EntailmentCones()), FermiDirac(Poincare(2), radius=9.0)])
def test_points_answer_the_same_questions(tmp_path, scorer):
    points = np.array([[0.2, 0], [0.6, 0], [0.8, 0.001], [-0.9, 0.3]], np.float32)
    GraphModel.of(["animal.n.01", "dog.n.01", "pug.n.01", "rock.n.01"], Poincare(2), points, scorer, 0.0).save(tmp_path)
    model = boxexp.load(tmp_path)
    assert set(names(model.ancestors("pug.n.01"))) == {"animal.n.01", "dog.n.01"}
    assert names(model.descendants("dog.n.01")) == names(model.both("dog.n.01", "animal.n.01")) == ["pug.n.01"]
    assert model.nearest("animal.n.01", 1) == [("dog.n.01", pytest.approx(-np.log(4 / 1.5)))]
    with pytest.raises(UserError, match=r"Did you mean 'dog\.n\.01'"):
        model.ancestors("dog")


@pytest.mark.parametrize(
    ("file", "damage", "words"),
    [
        ("model.json", lambda data: data[:40], "damaged"),
        ("model.json", lambda data: b"[]", "damaged"),
        ("model.json", lambda data: data.replace(b'"format": 4', b'"format": 5'), "newer boxexp"),
        ("model.json", lambda data: data.replace(b'"log_scale"', b'"no_such"'), "damaged"),
        ("model.json", lambda data: data.replace(b"boxexp.embeddings.GraphModel", b"os.system"), "does not import"),
        ("model.json", lambda data: data.replace(b"embeddings.GraphModel", b"embeddings.names.Names"), "not a model"),
        ("model.json", lambda data: data.replace(b'"basil", ', b""), "do not match"),
        ("model.safetensors", lambda data: data[:-8], "damaged"),
    ],
)
def test_a_damaged_run_gets_a_message(embed, file, damage, words):
    path = embed() / file
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UserError, match=words):
        boxexp.load(path.parent)


def test_a_class_that_is_not_ours_is_never_imported(embed):
    path = embed() / "model.json"
    description = json.loads(path.read_text())
    description["score"]["volume"] = {"_target_": "this.Volume"}
    path.write_text(json.dumps(description))
    model = boxexp.load(path.parent)
    assert model["basil"].sides.min() >= 1
    with pytest.raises(UserError, match=r"this\.Volume, which loading does not import"):
        model.score("basil", "herb")


@pytest.mark.parametrize("kind", ["exact", "gumbel", "cones", "link"])
def test_runs_stored_in_format_1_still_answer_as_they_did(boxexp_says, tmp_path, kind):
    run = shutil.copytree(FIXTURES / kind, tmp_path / "run")
    expected = [line.split("\t") for line in (run / "answers.tsv").read_text().splitlines()]
    (tmp_path / "pairs").write_text("".join(f"{child}\t{parent}\n" for child, parent, *_ in expected))
    found = rows(boxexp_says("query", run, "--pairs", tmp_path / "pairs"))
    if kind == "link":  # that release said that a link held both ways
        assert [row[3] for row in expected[1:3]] == ["1", "1"]
        expected[2][3] = "0"
    assert [row[3] for row in found] == [row[3] for row in expected]
    assert [float(row[2]) for row in found[1:]] == pytest.approx([float(row[2]) for row in expected[1:]])
    assert json.loads((run / "result.json").read_text())["format"] == 1


def test_a_stopped_run_of_format_1_resumes_to_the_history_stored_beside_it(boxexp_says, tmp_path):
    run = shutil.copytree(FIXTURES / "gumbel", tmp_path / "run", ignore=shutil.ignore_patterns("result.json", "m*"))
    assert boxexp_says("resume", run, "--data", FIXTURES / "garden.csv").error is None
    assert read_history(run)[-1] == pytest.approx(read_history(FIXTURES / "gumbel")[-1], rel=0.01)
