"""`boxexp convert` and `boxexp diff`."""

import json
from pathlib import Path

import pytest
import rdflib

from boxexp.hierarchy.readers import read_graph

FOOD = """id,name,parent_id,definition,synonyms,label_de
001,food,,,,Essen
002,"bread, ""plain"" ",001,"baked
in an oven","loaf, round|bap",Brot
007,tea,001,brewed,,
a b/é%,-ish,007,,,
#5,lone,,,,
"""
PATHS = (
    "food\nfood > bread\nfood > bread > rye\nfood > bread > other\nfood > tea\nfood > tea > other\nfood > tea > chai\n"
)


def whole(name):
    graph = read_graph(name).graph
    edges = {(graph.names[child], graph.names[parent]) for child, parent in graph.edges}
    synonyms = {name: set(texts) for name, texts in graph.synonyms.items()}
    return edges, graph.labels, graph.definitions, synonyms, graph.translations


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".txt", ".ttl"])
def test_a_round_trip_keeps_ids_labels_synonyms_and_definitions(boxexp_says, changes, write, suffix):
    assert boxexp_says("convert", write("food.csv", FOOD), "--out", f"other{suffix}").error is None
    assert boxexp_says("convert", f"other{suffix}", "--out", "back.csv").error is None
    assert changes("food.csv", f"other{suffix}") == {}
    assert whole("back.csv") == whole("food.csv")


def test_the_files_are_what_other_programs_expect(boxexp_says, write):
    boxexp_says("convert", write("a.csv", "child,parent\nrye,bread\nbread,food\n"), "--out", "a.txt")
    assert Path("a.txt").read_text() == "food\nfood > bread\nfood > bread > rye\n"
    boxexp_says(
        "convert", write("b.csv", "id,name,parent\nhttp://a.org/1,food,\n2,tea,http://a.org/1\n"), "--out", "b.ttl"
    )
    triples = rdflib.Graph().parse("b.ttl")
    [(child, parent)] = triples.subject_objects(rdflib.SKOS.broader)
    assert (str(triples.value(child, rdflib.SKOS.prefLabel)), str(parent)) == ("tea", "http://a.org/1")


@pytest.mark.parametrize(
    ("rows", "out", "words"),
    [
        ("3,bun,1,\n3,bun,2,", "a.txt", "1 have several ('bun')"),
        ("3,tea,1,", "a.txt", "siblings with one label"),
        ("3,hot > cold,1,", "a.txt", "would be read back as something else"),
        ("3,bun,1,=1+1", "a.csv", "as a formula"),
        ("3,bun,1,", "a.json", "must end in one of"),
        ("3,bun,1,", "food.csv", "is an input"),
    ],
)
def test_what_the_target_cannot_hold_is_refused(boxexp_says, write, rows, out, words):
    write("food.csv", f"id,name,parent_id,definition\n1,food,,\n2,tea,1,\n{rows}\n")
    assert words in boxexp_says("convert", "food.csv", "--out", out).error
    assert [path.name for path in Path().iterdir()] == ["food.csv"]


def test_columns_that_are_not_written_are_named(boxexp_says, write):
    said = boxexp_says("convert", write("a.csv", "id,name,parent,owner\n1,food,,Ann\n2,tea,1,Bo\n"), "--out", "a.ttl")
    assert "left out: column 4 ('owner')" in said.err


def test_diff_follows_ids(boxexp_says, write):
    old = write("old.csv", "id,name,parent\n1,food,\n2,bread,1\n3,rye,2\n4,tea,1\n5,cake,1\n")
    new = write("new.csv", "id,name,parent\n4,drink,1\n1,food,\n2,bread,4\n3,rye,2\n6,cake,1\n")
    food, drink = {"id": "1", "label": "food"}, {"id": "4", "label": "drink"}
    assert json.loads(boxexp_says("diff", old, new, "--json").out) == {
        "added": [{"id": "6", "label": "cake", "parents": [food]}],
        "removed": [{"id": "5", "label": "cake", "parents": [food]}],
        "renamed": [drink | {"old_label": "tea"}],
        "moved": [{"id": "2", "label": "bread", "parents": [drink], "old_parents": [food]}],
    }
    lines = boxexp_says("diff", old, new).out.splitlines()
    assert lines[0] == "1 added, 1 removed, 1 renamed, 1 moved"
    assert lines[-1] == "moved 'bread' (2) from 'food' (1) to 'drink' (4)"


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (PATHS.replace("food > bread", "food > tea > bread"), {"moved": ["bread"]}),
        (PATHS.replace("bread", "loaves"), {"renamed": ["loaves"]}),
        (PATHS.replace("food", "fare"), {"renamed": ["fare"]}),
        (PATHS.replace("food > bread", "food > tea > loaves"), {"renamed": ["loaves"], "moved": ["loaves"]}),
        (PATHS.replace("food > tea", "food > drink > tea"), {"added": ["drink"], "moved": ["tea"]}),
        (PATHS.replace("rye", "oat"), {"added": ["oat"], "removed": ["rye"]}),
        ("id,name,parent\n1,food,\n2,bread,1\n3,rye,2\n4,other,2\n5,tea,1\n6,other,5\n7,chai,2\n", {"moved": ["chai"]}),
    ],
)
def test_without_ids_a_branch_that_changes_is_still_one_entry(changes, write, new, expected):
    assert changes(write("old.txt", PATHS), write("new.txt", new)) == expected


def test_ids_beside_paths_tell_a_rename_from_a_new_node(changes, write):
    old = "1 - food\n2 - food > bread\n3 - food > bread > rye\n4 - food > tea\n"
    assert changes(write("old.txt", old), write("new.txt", old.replace("rye", "oat"))) == {"renamed": ["oat"]}


def test_files_with_other_ids_are_matched_by_labels(changes, write):
    old = write("old.csv", "id,name,parent\n1,food,\n2,bread,1\n3,tea,1\n")
    new = write("new.csv", "id,name,parent\nx1,food,\nx2,tea,x1\nx3,bread,x1\nx4,rye,x3\n")
    assert changes(old, new) == {"added": ["rye"]}


def test_flags_that_only_one_file_needs_leave_the_other_alone(boxexp_says, changes, write):
    flags = "--child", 2, "--parent", 1
    boxexp_says("convert", write("old.tsv", "food\tbread\nfood\ttea\nbread\trye\n"), "--out", "new.csv", *flags)
    assert changes("old.tsv", "new.csv", *flags) == changes("new.csv", "old.tsv", *flags) == {}
    assert "no column 'nope'" in boxexp_says("diff", "new.csv", "new.csv", "--label", "nope").error


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".txt", ".ttl"])
def test_published_files_come_back_the_same(boxexp_says, changes, shared_data, suffix):
    for file in sorted((shared_data / "hierarchies").iterdir()):
        flags = {"naics_2022.xlsx": ["--code", 2], "taxi_science_induced.csv": ["--cycles", "merge"]}.get(file.name, [])
        if error := boxexp_says("convert", file, "--out", f"other{suffix}", *flags).error:
            assert (suffix, "have several" in error) == (".txt", True)
            continue
        assert boxexp_says("convert", f"other{suffix}", "--out", "back.csv").error is None
        assert changes(file, f"other{suffix}", *flags) == changes(file, "back.csv", *flags) == {}
