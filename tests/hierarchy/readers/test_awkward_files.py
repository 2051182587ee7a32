"""Small files in the shapes that publishers use. `cases.json` has the flags and right counts of each."""

import bz2
import gzip
import json
import lzma
from pathlib import Path

import pytest

pytest.importorskip("rdflib")

FOLDER = Path(__file__).with_name("awkward-files")
CASES = json.loads((FOLDER / "cases.json").read_text())
COUNTS = "nodes", "edges", "roots", "closure"
SAVED = {
    "as it is": str.encode,
    "on Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "as Unicode text": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode(), preset=0),
}


def has_its_counts(name, said):
    return all(json.loads(said.out)[key] == CASES[name][key] for key in COUNTS)


@pytest.mark.parametrize("name", CASES)
def test_with_its_flags_a_file_is_right_however_it_is_saved(boxexp_says, write, name):
    data = (FOLDER / name).read_bytes()
    text = (gzip.decompress(data) if name.endswith(".gz") else data).decode()
    for how, save in SAVED.items():
        said = boxexp_says("inspect", write(save(text), name), "--json", *CASES[name]["flags"])
        assert (said.error, said.err, has_its_counts(name, said)) == (None, "", True), how


@pytest.mark.parametrize("name", [name for name in CASES if CASES[name]["flags"]])
def test_without_them_it_is_right_or_the_flag_is_named(boxexp_says, name):
    said = boxexp_says("inspect", FOLDER / name, "--json")
    assert CASES[name]["flags"][0] in (said.error or said.err) or has_its_counts(name, said)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.slow
def test_it_is_embedded_exactly_and_its_label_is_found(boxexp_says, tmp_path, name):
    assert boxexp_says("embed", FOLDER / name, "--out", tmp_path / "run", *CASES[name]["flags"]).out.startswith("Exact")
    if label := CASES[name].get("finds"):
        assert len(boxexp_says("query", tmp_path / "run", "--ancestors", label).out.splitlines()) > 1
