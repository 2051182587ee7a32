import json
import subprocess
import sys
from pathlib import Path

import pytest

from boxexp.cli.main import main

PUBLISHED = Path(__file__).parents[4] / "shared" / "data" / "hierarchies"
TABLE = "parent,child\nmammal,dog\nmammal,cat\nanimal,mammal\nanimal,animal\n"


@pytest.fixture
def inspect(capsys):
    def inspect(*arguments):
        main(["inspect", *map(str, arguments)])
        return capsys.readouterr()

    return inspect


def test_in_words(inspect, write):
    out, err = inspect(write(TABLE))
    assert "child      column 2 ('child')" in out
    assert "'dog' is a kind or part of 'mammal'" in out
    assert err == "warning: Self-loops dropped: 1 ('animal').\n"


def test_json(inspect, write):
    report = json.loads(inspect(write(TABLE), "--json").out)
    counts = {"nodes": 4, "edges": 3, "roots": 1, "leaves": 2, "depth": 2, "closure": 5}
    assert counts.items() <= report.items()
    assert len(report["warnings"]) == 1


def test_flags(inspect, write):
    report = json.loads(inspect(write(TABLE), "--json", "--header", "no", "--undirected").out)
    assert (report["nodes"], report["edges"], report["closure"]) == (6, 4, None)
    report = json.loads(inspect(write("x,a/b/c\n"), "--json", "--path", 2, "--separator", "/").out)
    assert report["closure"] == 3


def test_a_closure_beyond_the_limit_names_the_file(inspect, write, monkeypatch):
    monkeypatch.setattr("boxexp.hierarchy.closure.MAX_CLOSURE", 4)
    with pytest.raises(SystemExit, match=r"file\.txt.*limit"):
        inspect(write(TABLE))


def test_a_table_needs_no_heavy_library(write):
    code = "import sys; from boxexp.cli.main import main; main(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, "inspect", write(TABLE)], text=True).split()
    assert not {"torch", "numba", "scipy", "networkx", "rdflib", "openpyxl", "pyarrow", "hydra"} & {*loaded}


@pytest.mark.skipif(not PUBLISHED.is_dir(), reason="needs the published hierarchies")
@pytest.mark.parametrize(
    ("name", "counts"),
    {
        "goslim_generic.obo": (149, 148, 196),
        "google_taxonomy-with-ids.en-US.txt": (5582, 5561, 17265),
        "nodes.dmp": (39, 38, 244),
        "UAT.rdf": (2275, 2645, 9361),
        "IAB Content Taxonomy 3.1.tsv": (704, 667, 1078),
        "gensim_wordnet_mammal_hypernyms.tsv": (1182, 6542, 6542),
        "semeval_food_wordnet.taxo": (1486, 1533, 6955),
        "audioset_ontology.json": (632, 670, 1682),
        "podar-lineage.csv": (297, 295, 1343),
    }.items(),
)
def test_published_files_need_no_flag(inspect, name, counts):
    report = json.loads(inspect(PUBLISHED / name, "--json").out)
    assert (report["nodes"], report["edges"], report["closure"]) == counts


def test_a_published_file_with_cycles(inspect, shared_data):
    path = shared_data / "hierarchies" / "taxi_science_induced.csv"
    with pytest.raises(SystemExit, match="--cycles merge"):
        inspect(path)
    report = json.loads(inspect(path, "--json", "--cycles", "merge").out)
    assert [report[key] for key in ("nodes", "edges", "closure")] == [256, 495, 5252]


def test_a_published_table_of_codes(inspect, shared_data):
    path = shared_data / "hierarchies" / "naics_2022.xlsx"
    with pytest.raises(SystemExit, match="--code 2"):
        inspect(path)
    report = json.loads(inspect(path, "--json", "--code", 2).out)
    assert [report[key] for key in ("nodes", "edges", "closure", "labels")] == [2125, 2105, 6827, 2125]
