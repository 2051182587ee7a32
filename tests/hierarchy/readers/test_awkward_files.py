"""Small files in the shapes that publishers use. `cases.json` has the flags and right counts of each."""

import argparse
import bz2
import gzip
import json
import lzma
from pathlib import Path

import pytest

from boxexp.cli.arguments import add_reader_flags, reader_options
from boxexp.embeddings.names import Names
from boxexp.hierarchy.readers import read_graph
from boxexp.io.text import read_text

pytest.importorskip("rdflib")
pytest.importorskip("pyhornedowl")

FOLDER = Path(__file__).with_name("awkward-files")
CASES = json.loads((FOLDER / "cases.json").read_text())
COUNTS = "nodes", "edges", "roots", "closure", "defined"
SAVED = {
    "as it is": str.encode,
    "on Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "as Unicode text": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode(), preset=0),
}


def has_its_counts(name, said):
    expected = {key: count for key, count in CASES[name].items() if key in COUNTS}
    return not said.error and expected.items() <= json.loads(said.out).items()


@pytest.mark.parametrize("name", CASES)
def test_with_its_flags_a_file_is_right_and_its_label_is_found(boxexp_says, name):
    assert has_its_counts(name, boxexp_says("inspect", FOLDER / name, "--json", *CASES[name]["flags"]))
    add_reader_flags(parser := argparse.ArgumentParser())
    graph = read_graph(FOLDER / name, reader_options(parser.parse_args(CASES[name]["flags"]))).graph
    if label := CASES[name].get("finds"):
        assert Names.of(graph).find(label) in graph.edges[:, 0]


@pytest.mark.parametrize("name", [name for name in CASES if not name.endswith(".xlsx")])
def test_it_is_right_however_it_is_saved(boxexp_says, write, name):
    text = read_text(FOLDER / name).content
    for how, save in SAVED.items():
        assert has_its_counts(name, boxexp_says("inspect", write(save(text), name), "--json", *CASES[name]["flags"])), (
            how
        )


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case["flags"] and "optional" not in case])
def test_without_its_flags_it_is_right_or_refused_with_the_flag_named(boxexp_says, name):
    said = boxexp_says("inspect", FOLDER / name, "--json")
    assert has_its_counts(name, said) or CASES[name]["flags"][0] in said.error


@pytest.mark.parametrize("name", CASES)
@pytest.mark.slow
def test_it_is_embedded_exactly_and_its_label_is_found(boxexp_says, tmp_path, name):
    assert boxexp_says("embed", FOLDER / name, "--out", tmp_path / "run", *CASES[name]["flags"]).out.startswith("Exact")
    if label := CASES[name].get("finds"):
        assert len(boxexp_says("query", tmp_path / "run", "--ancestors", label).out.splitlines()) > 1
