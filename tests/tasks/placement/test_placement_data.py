"""Holding terms out, the benchmarks' layout, WordNet's glosses, and the files of terms."""

import networkx as nx
import nltk
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxexp.cli import input_tables
from boxexp.errors import UserError
from boxexp.hierarchy import wordnet_corpus
from boxexp.io.download import git_blob_id
from boxexp.tasks.placement import PlacementDataModule, downloads
from boxexp.tasks.placement.taxonomy import Taxonomy, Term, leave_out

BENCHMARK = {
    "terms": "f\tfood\nb\tbread\nr\trye bread\np\tpumpernickel\nc\tcheese\nk\tbrie\nw\twater\n",
    "desc": "".join(f"x\t{text}\n" for text in ["eaten", "baked", "rye bread is sour", "dark", "curd", "soft", "wet"]),
    "taxo": "f\tb\nb\tr\nr\tp\nf\tc\nc\tk\n",
    "terms.validation": "2\n2\n",
    "terms.test": "3\n4\n6\n",
}
PREDICTIONS = "Query\tParent\tChild\npumpernickel\tbread\tpseudo leaf\ncheese\tpseudo root\tbrie\n"


@pytest.fixture
def benchmark(tmp_path):
    (tmp_path / "tiny/predictions").mkdir(parents=True)
    for ending, text in BENCHMARK.items():
        (tmp_path / f"tiny/tiny.{ending}").write_text(text)
    (tmp_path / "tiny/predictions/temp.tsv").write_text(PREDICTIONS)
    return tmp_path / "tiny"


def true_parents(split, part):
    return {(part.terms[term].name, split.train.label(node)) for term, node in part.parents}


@given(
    st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7)).filter(lambda e: e[0] > e[1])), st.sets(st.integers(0, 7))
)
def test_a_true_parent_is_reached_through_removed_nodes_alone(edges, gone):
    graph, order = nx.DiGraph(edges), sorted(gone)
    nearest = {
        (child, parent)
        for child in graph
        for parent in set(graph) - gone - {child}
        if nx.has_path(graph.subgraph({child, parent, *gone}), child, parent)
    }
    kept, theirs = leave_out(np.array([*edges], np.int32).reshape(-1, 2), 8, np.array(order, int))
    assert {*map(tuple, kept)} == {edge for edge in nearest if edge[0] not in gone}
    assert {(order[place], parent) for place, parent in theirs} == {edge for edge in nearest if edge[0] in gone}


def test_held_out_terms_never_reach_training_and_the_saved_model_knows_them(taxonomy_rows, write_taxonomy):
    path = write_taxonomy(taxonomy_rows)
    data, same, other = (PlacementDataModule(path, seed=a, split_seed=b) for a, b in [(0, 0), (1, 0), (1, 1)])
    train, valid, test = (
        {term.name for term in part.terms} for part in (data.split.train, data.split.valid, data.split.test)
    )
    assert (len(train), len(valid), len(test)) == (61, 7, 7)
    assert train | valid | test == {row[1] for row in taxonomy_rows} == {term.name for term in data.split.saved.terms}
    assert data.summary()["fingerprint"] == same.summary()["fingerprint"] != other.summary()["fingerprint"]
    assert "rough" in data.summary()["caveat"]


def test_a_benchmark_is_read_by_its_protocol(benchmark):
    split = PlacementDataModule(split_dir=str(benchmark)).split
    edges = {(split.train.label(child), split.train.label(parent)) for child, parent in split.train.edges}
    assert edges == {("bread", "food"), ("brie", "food")}
    assert split.valid.terms == [Term("rye bread", "sour")]
    assert true_parents(split, split.test) == {("pumpernickel", "bread"), ("cheese", "food")}  # water has none
    assert split.test.hits1(split.published["temp"]) == 0.5


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        ("tiny.taxo", "f\tb\nb\tz\n", "line 2: no term has the id 'z'"),
        ("tiny.terms", "f\tfood\nf\tfare\n", "line 2: the id 'f' is on an earlier line"),
        ("tiny.desc", "x\teaten\n", "a line for each of the 7"),
        ("tiny.terms.test", "7\n", "line 1: expected the number of a term, from 0 to 6"),
        ("tiny.terms.test", "2\n", "share a term"),
        ("tiny.terms.test", "6\n", "No test term has a parent"),
        ("predictions/temp.tsv", "cheese\tfood\n", "no line for the test term 'pumpernickel'"),
    ],
)
def test_a_faulty_benchmark_is_refused(benchmark, file, text, words):
    (benchmark / file).write_text(text)
    with pytest.raises(UserError, match=words):
        PlacementDataModule(split_dir=str(benchmark)).summary()


def test_a_benchmark_is_downloaded_once_and_checked(benchmark, served, tmp_path, monkeypatch):
    (predicted := tmp_path / "out/tiny/temp").mkdir(parents=True)
    blob_ids = {part: git_blob_id(text.encode()) for part, text in (BENCHMARK | {"temp": PREDICTIONS}).items()}
    monkeypatch.setenv("BOXEXP_CACHE", str(tmp_path / "cache"))
    with served(tmp_path) as address:
        for name, value in {
            "REPOSITORY": address,
            "_DATA": ".",
            "_OUTPUT": "out",
            "BLOB_IDS": {"tiny": blob_ids},
        }.items():
            monkeypatch.setattr(downloads, name, value)
        (predicted / "predicted_positions.tsv").write_text("cut short")
        with pytest.raises(UserError, match="checksum is wrong"):
            downloads.fetch_benchmarks()
        (predicted / "predicted_positions.tsv").write_text(PREDICTIONS)
        downloads.fetch_benchmarks()
    fetched, own = PlacementDataModule(split_dir="published", subtree="tiny"), PlacementDataModule(split_dir=benchmark)
    assert (fetched.summary(), [*fetched.split.published]) == (own.summary(), ["temp"])
    with pytest.raises(UserError, match=r"needs data\.subtree=tiny"):
        PlacementDataModule(split_dir="published").summary()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "terms", "percent"), [("semeval_food", 148, 68.9), ("mesh", 819, 51.9), ("semeval_verb", 891, 35.2)]
)
def test_tacoprompts_predictions_get_their_known_scores(shared_data, name, terms, percent):
    split = PlacementDataModule(split_dir=str(shared_data / "placement"), subtree=name).split
    assert (len(split.test.terms), round(100 * split.test.hits1(split.published["tacoprompt"]), 1)) == (terms, percent)


@pytest.mark.slow
def test_wordnet_comes_with_its_glosses():
    saved = PlacementDataModule(subtree="bread").split.saved
    bagel = saved.graph.names.index("bagel.n.01")
    assert saved.path(bagel) == ("bread", "bun", "bagel")
    assert "doughnut-shaped roll" in saved.terms[bagel].definition
    with pytest.raises(UserError, match=r"WordNet has no 'breda\.n\.01'"):
        PlacementDataModule(subtree="breda").summary()


def test_a_missing_wordnet_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.delenv("WNSEARCHDIR", raising=False)
    monkeypatch.setattr(nltk.data, "path", [])
    monkeypatch.setattr(wordnet_corpus, "SYSTEM_FOLDER", str(tmp_path))
    with pytest.raises(UserError, match=r"python -m nltk\.downloader wordnet"):
        PlacementDataModule().summary()


def test_a_taxonomy_that_is_too_small_or_too_large_is_refused(monkeypatch):
    with pytest.raises(UserError, match="3 or more nodes that have a parent, and this has 2"):
        PlacementDataModule([("a", "b"), ("b", "c")]).summary()
    monkeypatch.setattr(Taxonomy, "max_nodes", 3)
    with pytest.raises(UserError, match="up to 3 nodes, and this has 4"):
        PlacementDataModule([("a", "b"), ("b", "c"), ("c", "d")]).summary()


@pytest.mark.parametrize(
    ("given", "read"),
    [
        (("hot_dog.n.01", ""), ("hot dog", "")),
        (("walk||walk.v.06", "walk is to go on foot"), ("walk", "to go on foot")),
        (("acids , fatty", "fatty acids is a chain"), ("acids , fatty", "a chain")),
        (("tea", "what is brewed"), ("tea", "what is brewed")),
    ],
)
def test_a_model_reads_plain_words(given, read):
    assert Term(*given).plain() == read


def read_terms(path):
    return [tuple(cells[:2]) for _, cells in input_tables.read_terms(str(path)).rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_terms_are_read_as_a_spreadsheet_saves_them(tmp_path, encoding):
    text = (
        'Name\tDefinition\ncrêpe\t"a ""thin""\npancake"\t\n\t\t\n"rye, dark"\t\n#1 roll\n12" pizza\n"hot" sauce\ncrêpe'
    )
    (path := tmp_path / "terms.txt").write_text(text, encoding, newline="\r\n")
    names = "rye, dark", "#1 roll", '12" pizza', '"hot" sauce', "crêpe"
    assert read_terms(path) == [("crêpe", 'a "thin"\npancake'), *((name, "") for name in names)]


def test_the_columns_of_a_csv_are_not_taken_for_one_name(tmp_path):
    (path := tmp_path / "terms.CSV").write_text('"rye, dark"\nroll\n')
    assert read_terms(path) == [("rye, dark", ""), ("roll", "")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", '"rye, dark",a bread; sour\nroll\n'),
        ("a.csv", 'rye, dark;"a bread; sour"\nroll;\n'),
        ("a.txt", 'Name,Definition\n"rye, dark",a bread; sour\n\nroll,\n'),
        ("a.txt", "Our new terms\nid\tdescription\tterm\n1\ta bread; sour\trye, dark\n2\t\troll\n"),
        ("a.csv", 'sep=;\nterm;meaning\nrye, dark;"a bread; sour"\nroll\n'),
    ],
)
def test_terms_are_a_table_of_any_shape(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_terms(tmp_path / name) == [("rye, dark", "a bread; sour"), ("roll", "")]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("rye, dark\nroll, soft\n", [("rye, dark", ""), ("roll, soft", "")]),
        ("term\ta period of time\nlabel\n", [("term", "a period of time"), ("label", "")]),
        ("Term\nrye, dark\n", [("rye, dark", "")]),
        ("id,term\n1,rye\n", [("rye", "")]),
    ],
)
def test_what_is_a_header_and_what_is_a_term(tmp_path, text, terms):
    (tmp_path / "terms.txt").write_text(text)
    assert read_terms(tmp_path / "terms.txt") == terms


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('a\t"b\nc"\n\nd\te\tf\n', "line 4: expected a name and perhaps a definition"),
        ("a\n\tb\n", "line 2: the name is empty"),
        ("name,definition\na,b,c\n", "line 2: more cells than the header"),
        ("a\tb\nname\tdefinition\nc\td\n", "line 2: this is a header"),
        ("name\tdefinition\n", "a header and no terms"),
        ("a\n" * 6, "over 5 lines"),
    ],
)
def test_a_faulty_file_of_terms_is_refused(tmp_path, monkeypatch, text, words):
    monkeypatch.setattr(input_tables, "MAX_LINES", 5)
    (path := tmp_path / "terms.txt").write_text(text)
    with pytest.raises(UserError, match=words):
        read_terms(path)
