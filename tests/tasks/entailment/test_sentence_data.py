import csv
import gzip
import hashlib
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest

from boxexp.encoders.word_vectors import read_vectors
from boxexp.errors import UserError
from boxexp.tasks.entailment.pairs import read_pairs
from boxexp.tasks.entailment.splits import load_sentences

ROWS = [
    ('"Stop, he said.', "n/a", "entailment"),
    ('A "fine" café; truly.', "nan", "neutral"),
    ("Nobody agreed.", "On this.", "-"),
    ("# 1 is best", "007", "contradiction"),
]
NUMBERS = {"entailment": 0, "neutral": 1, "contradiction": 2, "-": -1}


def delimited(separator, header=("Premise", "Hypothesis", "Label"), above=""):
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=csv.QUOTE_ALL).writerows([header, *ROWS])
    return above + text.getvalue()


def json_lines(keys, label=str, rows=ROWS):
    return "".join(json.dumps(dict(zip(keys, (*row[:2], label(row[2])), strict=True))) + "\n" for row in rows)


def parquet():
    columns = {
        "premise": [r[0] for r in ROWS],
        "hypothesis": [r[1] for r in ROWS],
        "label": [NUMBERS[r[2]] for r in ROWS],
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), data := io.BytesIO())
    return data.getvalue()


FILES = {
    "official JSON": json_lines(("sentence1", "sentence2", "gold_label")).encode(),
    "official text": "".join(
        f"{label}\t{parse}\t{first}\t{second}\t\t\n"
        for first, second, label, parse in [("sentence1", "sentence2", "gold_label", "sentence1_parse")]
        + [(*r, "( )") for r in ROWS]
    ).encode(),
    "Hugging Face JSON": json_lines(("premise", "hypothesis", "label"), NUMBERS.get).encode(),
    "Parquet": parquet(),
    "Excel's CSV": delimited(",").encode("utf-8-sig"),
    "semicolons under a title": delimited(";", above="My pairs;;\r\n\r\n").encode("cp1252"),
    "UTF-16 tabs": delimited("\t").encode("utf-16"),
}


@pytest.mark.parametrize("layout", FILES)
def test_every_layout_gives_the_same_pairs(layout):
    pairs = read_pairs(Path("file"), FILES[layout])
    kept = [row for row in ROWS if row[2] != "-"]
    assert list(zip(pairs.premises, pairs.hypotheses, strict=True)) == [row[:2] for row in kept]
    assert (pairs.entails.tolist(), pairs.dropped) == ([True, False, False], 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("premise,hypothesis,label\na,b,neutral\nc,d,maybe\n", "line 3: 'maybe' is not a label"),
        ("premise,hypothesis,label\na,b,yes\nc,d,\ne,f,no\n", "line 3: '' is not a label"),
        ("premise,hypothesis,label\na,b,yes\nwell,c,d,no\ne,f,no\n", "line 3: there are 4 cells"),
        ("premise,hypothesis,label\na,b,0\nc,d,1\n", "data.entails=0 or data.entails=1"),
        ("premise,hypothesis\na,b\n", "no column 'label'"),
        ("a,b,neutral\nc,d,neutral\n", "needs a header"),
        ('{"premise": "a", "hypothesis": "b", "label": -1}\n', "no labelled pair"),
        ('{"premise": "a", "hypothesis": "b", "label": 2}\n{"premise": "a", "hyp', "line 2: this is not one whole"),
        ('{"premise": null, "hypothesis": "b", "label": 2}\n', "line 1: premise and hypothesis must be text"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(text, words):
    with pytest.raises(UserError, match=words):
        read_pairs(Path("file"), text.encode())


def test_the_user_says_which_of_0_and_1_entails():
    data = b"premise,hypothesis,label\na,b,0\nc,d,1\n"
    assert [read_pairs(Path("file"), data, entails).entails.tolist() for entails in (0, 1)] == [[1, 0], [0, 1]]


def test_the_real_files_are_read_or_refused(shared_data):
    found = {}
    for path in (shared_data / "mnli" / "formats").glob("*/*"):
        if path.name.startswith(("test_", "no_gold_label")):
            with pytest.raises(UserError, match="cannot train or test"):
                load_sentences(0, str(path))
        else:
            pairs = found[path.name] = read_pairs(path, path.read_bytes())
            if path.suffix != ".parquet":
                assert len(pairs) + pairs.dropped == len(path.read_bytes().splitlines()) - (path.suffix != ".jsonl")
    reference = found["hf_validation_matched_100.jsonl"]
    for name in (
        "hf_validation_matched_100.parquet",
        "dev_matched.tsv",
        "multinli_1.0_dev_matched.txt",
        "multinli_1.0_dev_matched.jsonl",
    ):
        count = len(found[name])
        assert (found[name].premises, found[name].hypotheses) == (
            reference.premises[:count],
            reference.hypotheses[:count],
        )
        assert found[name].entails.tolist() == reference.entails[:count].tolist()


def test_a_lone_file_is_split_by_premise(pairs_file):
    split = load_sentences(0, str(pairs_file))
    parts = split.train, split.valid, split.tests["test"]
    assert [len(part) for part in parts] == [612, 78, 78]
    assert len({premise for part in parts for premise in part.premises}) == sum(len(set(p.premises)) for p in parts)
    fewer = load_sentences(0, str(pairs_file), max_pairs=100)
    assert (len(fewer.train), fewer.valid.premises, fewer.summary["available"]) == (100, split.valid.premises, 768)
    assert load_sentences(1, str(pairs_file)).valid.premises != split.valid.premises


@pytest.fixture
def official(rows, tmp_path):
    """The official layout. One premise of dev matched is in the training file too."""
    rows, folder = sorted(rows), tmp_path / "data" / "multinli_1.0"
    (folder / "__MACOSX").mkdir(parents=True)
    (folder / "__MACOSX" / "._multinli_1.0_train.jsonl").write_bytes(b"\0\5")
    for name, part in {"train": rows[:601], "dev_matched": rows[601:700], "dev_mismatched": rows[700:]}.items():
        (folder / f"multinli_1.0_{name}.jsonl").write_text(
            json_lines(("sentence1", "sentence2", "gold_label"), rows=part)
        )
    return folder


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_a_folder_or_an_archive_gives_all_three_parts(official, packing):
    path = shutil.make_archive(official.parent, packing, official.parent) if packing else official.parent
    counts = load_sentences(0, str(path)).summary
    assert (counts["train"] + counts["val"], counts["test"], counts["mismatched"]) == (600, 99, 68)


def test_a_folder_with_no_training_file_and_a_broken_archive_are_named(tmp_path):
    with pytest.raises(UserError, match="no training file"):
        load_sentences(0, str(tmp_path))
    (tmp_path / "cut.zip").write_bytes(b"PK\3\4 and no more")
    with pytest.raises(UserError, match=r"archive .*cut\.zip"):
        load_sentences(0, str(tmp_path / "cut.zip"))


def test_mnli_is_downloaded_once(official, served, tmp_path, monkeypatch):
    archive = Path(shutil.make_archive(tmp_path / "site" / "nli", "zip", official.parent))
    monkeypatch.setenv("BOXEXP_CACHE", str(tmp_path / "cache"))
    with served(archive.parent) as address:
        source = {"url": f"{address}/nli.zip", "checksum": f"md5:{hashlib.md5(archive.read_bytes()).hexdigest()}"}
        first = load_sentences(0, **source)
    assert first.summary == load_sentences(0, **source).summary == load_sentences(0, str(official)).summary


@pytest.mark.parametrize("header", ["", "5 2\n"], ids=["GloVe", "word2vec"])
def test_word_vectors(tmp_path, header):
    path = tmp_path / "vectors.txt"
    path.write_text(f"{header}Dog 9 9\ndog 1 2 \n. . . 0 0\nCat 3 -4e-1\nDOG 8 8\n", "utf-8-sig", newline="\r\n")
    vectors = read_vectors(path, {"dog", "cat", "bird"})
    assert list(vectors) == ["dog", "cat"]
    np.testing.assert_allclose(list(vectors.values()), [[1, 2], [3, -0.4]])
    path.write_text("dog 1 2\ncat 3\n")
    with pytest.raises(UserError, match="line 2"):
        read_vectors(path, {"dog", "cat"})


def test_compressed_pairs_read_as_plain_ones():
    data = json_lines(["premise", "hypothesis", "label"]).encode()
    pairs = read_pairs(Path("train.jsonl.gz"), gzip.compress(data))
    assert (pairs.hypotheses, pairs.entails.tolist()) == (["n/a", "nan", "007"], [True, False, False])
