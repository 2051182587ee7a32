import csv
import io
import json

import networkx as nx
import numpy as np
import pyarrow.parquet
import pytest

import boxexp
from boxexp.box import BoxTensor, HardIntersection, HardVolume
from boxexp.embeddings.exact_run import NESTED
from boxexp.geometries import LogContainment
from boxexp.hierarchy.exact import verify
from boxexp.hierarchy.readers import ReaderOptions, read_graph

AWKWARD = ["=1+1", "+x", "-x", "@x", "'quoted", '"q"', "a\tb", "a\nb", "nan", "007", "7.0", "日本語", "<b>", "a,b"]


def table(rows):
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows([("child", "parent"), *rows])
    return text.getvalue()


def read_back(path):
    """Names, lower corners and upper corners, as another program would read them."""
    if path.suffix == ".npz":
        with np.load(path, allow_pickle=False) as arrays:
            return arrays["names"].tolist(), arrays["z"], arrays["Z"]
    if path.suffix == ".parquet":
        columns = pyarrow.parquet.read_table(path).to_pydict()
    else:
        with path.open(encoding="utf-8", newline="") as file:
            columns = {column[0]: column[1:] for column in zip(*csv.reader(file, delimiter="\t"), strict=True)}
        assert not any(name.startswith(("=", "+", "-", "@")) for name in columns["name"])
        columns["name"] = [name.removeprefix("'") for name in columns["name"]]
    corners = (np.array([v for k, v in columns.items() if k[0] == corner], np.float32).T for corner in "zZ")
    return columns["name"], *corners


@pytest.mark.parametrize("suffix", [".npz", ".tsv", ".parquet"])
def test_names_and_exactness_survive_every_export(embed, boxexp_says, tmp_path, suffix):
    rng = np.random.default_rng(0)
    edges = [(name, AWKWARD[parent]) for i, name in enumerate(AWKWARD) if i for parent in rng.integers(i, size=2)]
    edges += [("twin", "nan"), ("nan", "twin")]
    out = tmp_path / f"boxes{suffix}"
    assert boxexp_says("export", embed(table(edges), "--cycles", "merge"), "--out", out).error is None
    names, z, Z = read_back(out)
    assert sorted(names) == sorted([*AWKWARD, "twin"])
    inside = ((z[:, None] >= z) & (Z[:, None] <= Z)).all(-1)
    closure = nx.transitive_closure(nx.DiGraph(edges), reflexive=True)
    assert {(names[child], names[parent]) for child, parent in np.argwhere(inside)} == set(closure.edges)


@pytest.mark.parametrize("geometry", ["poincare", "euclidean"])
def test_points_are_exported_with_their_curvature_and_to_the_last_bit(
    train, boxexp_says, mammals_file, tmp_path, geometry
):
    run = train(
        "experiment=wordnet_uhcone",
        f"data.path={mammals_file}",
        "objective=link",
        f"geometry={geometry}",
        "trainer.max_epochs=1",
    )
    for name in "points.npz", "points.tsv":
        boxexp_says("export", run.folder, "--out", tmp_path / name)
    with np.load(tmp_path / "points.npz") as arrays:
        assert arrays["curvature"] == (geometry == "poincare")
        np.testing.assert_array_equal(arrays["points"], boxexp.load(run.folder)[arrays["names"].tolist()])
        written = np.loadtxt(tmp_path / "points.tsv", np.float32, skiprows=1, usecols=range(1, 6))
        np.testing.assert_array_equal(written, arrays["points"])


def test_a_failed_export_leaves_the_old_file(embed, boxexp_says, tmp_path, monkeypatch):
    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    run, out = embed(), tmp_path / "boxes.npz"
    assert ".npz, .tsv, .parquet" in boxexp_says("export", run, "--out", tmp_path / "boxes.xls").error
    out.write_text("old")
    monkeypatch.setattr(np, "savez_compressed", full_disk)
    assert "No space left" in boxexp_says("export", run, "--out", out).error
    assert out.read_text() == "old"
    assert {path.name for path in tmp_path.iterdir()} == {"run", "boxes.npz"}


def test_the_largest_exact_box_that_sticks_out_by_one_does_not_hold():
    top = 2.0**24
    parent, child = (BoxTensor.from_zZ(np.full(128, z), np.full(128, top)) for z in (np.eye(128)[0], 0.0))
    score = LogContainment(HardIntersection(), HardVolume())
    assert score(child, parent) < NESTED <= score(parent, child)


def test_a_fixed_dim_reports_precision_and_recall_over_all_pairs(embed):
    crown = [(f"c{i}", f"p{j}") for i in range(6) for j in range(6) if i != j]  # needs three dimensions
    run = embed(table(crown), "--dim", "1")
    result, model = json.loads((run / "result.json").read_text()), boxexp.load(run)
    held = sum(len(model.ancestors(name)) for name in model.names)
    assert (result["protocol"], result["config"]["dim"], result["wrong_pairs"]) == ("structure-aware", 1, held - 30)
    assert result["metrics"]["test/all_pairs_precision"] == 30 / held < 1
    assert result["metrics"]["test/all_pairs_recall"] == 1


@pytest.mark.parametrize(
    ("flags", "words"),
    [(["--dim", "0"], "--dim"), (["--undirected"], "need directions"), (["--cycles", "error"], "cycle")],
)
def test_embed_refuses_in_words_and_leaves_no_folder(boxexp_says, tmp_path, flags, words):
    (tmp_path / "file.csv").write_text(table([("a", "b"), ("b", "a"), ("c", "a")]))
    assert words in boxexp_says("embed", tmp_path / "file.csv", "--out", tmp_path / "run", *flags).error
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_every_real_hierarchy_is_exact(shared_data, boxexp_says, tmp_path):
    for number, path in enumerate(sorted((shared_data / "hierarchies").iterdir())):
        code = 2 if path.name == "naics_2022.xlsx" else None
        flags = ["--cycles", "merge", *(["--code", code] if code else [])]
        assert boxexp_says("embed", path, "--out", tmp_path / str(number), *flags).out.startswith("Exact")
        graph = read_graph(path, ReaderOptions(code=code, cycles="merge")).graph
        checked = verify(graph, *boxexp.load(tmp_path / str(number))[graph.names].zZ)
        assert (checked.wrong, checked.missed) == (0, 0)


def test_python_embeds_a_file_a_graph_or_pairs_alike(tmp_path):
    pairs = [("basil", "herb"), ("herb", "plant"), ("banana", "herb"), ("banana", "fruit")]
    (tmp_path / "upside down.csv").write_text("".join(f"{parent},{child}\n" for child, parent in pairs))
    given = [(pairs, {}), (nx.DiGraph(pairs), {}), (tmp_path / "upside down.csv", {"child": 2, "parent": 1})]
    for number, (hierarchy, reader) in enumerate(given):
        model = boxexp.embed(hierarchy, tmp_path / str(number), **reader)
        assert {name for name, _ in model.ancestors("banana")} == {"herb", "plant", "fruit"}
        assert not boxexp.load(tmp_path / str(number)).holds("basil", "fruit")
        assert (sorted(model), "herb" in model, "oak" in model) == (sorted(nx.DiGraph(pairs)), True, False)
    with pytest.raises(ValueError, match="Names are text, and 1 is not"):
        boxexp.embed([(1, 2)], tmp_path / "numbers").holds(1, 2)
    with pytest.raises(ValueError, match="holds a finished run"):
        boxexp.embed(pairs, tmp_path / "0")


def test_too_many_nodes_are_refused_before_the_graph_is_built(tmp_path, monkeypatch):
    monkeypatch.setattr("boxexp.hierarchy.exact.MAX_NODES", 2)
    monkeypatch.setattr("boxexp.hierarchy.readers.finish", None)
    with pytest.raises(ValueError, match="has 3 nodes, and exact boxes have room for 2"):
        boxexp.embed([("a", "b"), ("b", "c")], tmp_path / "run")


def test_every_id_on_a_path_is_exported(boxexp_says, tmp_path):
    (tmp_path / "file.tsv").write_text("K-1\tA > B\nK-2\tA > B\n")
    boxexp_says("embed", tmp_path / "file.tsv", "--out", tmp_path / "run")
    boxexp_says("export", tmp_path / "run", "--out", tmp_path / "boxes.tsv")
    assert "A > B\tB\tK-1|K-2\t" in (tmp_path / "boxes.tsv").read_text()
