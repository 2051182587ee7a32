"""The lists of pairs and terms that commands read, in each kind of file."""

import gzip

import pytest

from boxexp.cli.input_tables import read_pair_lines, read_terms
from boxexp.errors import UserError

PAIRS = [["dog", "mammal"], ["#1, the best", "7"]]


def pairs_in(path, **options):
    return [cells for _, cells in read_pair_lines(str(path), **options)[1]]


def save_workbook(path, *sheets):
    book = pytest.importorskip("openpyxl").Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "text",
    [
        "dog\tmammal\n#1, the best\t7\n",
        'dog,mammal\n"#1, the best",7\n',
        "dog;mammal\n;\n#1, the best;7\n",
        'Our pairs\nParent,notes,Child\nmammal,,dog\n7,new,"#1, the best"\n',
    ],
)
def test_pairs_in_text(tmp_path, text):
    (tmp_path / "pairs").write_text(text)
    (tmp_path / "pairs.gz").write_bytes(gzip.compress(text.encode("utf-16")))
    assert pairs_in(tmp_path / "pairs") == pairs_in(tmp_path / "pairs.gz") == PAIRS


def test_a_quote_in_a_sentence_is_text(tmp_path):
    (tmp_path / "pairs").write_text('"Go," she said.\tShe spoke.\n"An open quote\tx\nends here"\ty\n')
    expected = [['"Go," she said.', "She spoke."], ['"An open quote', "x"], ['ends here"', "y"]]
    assert pairs_in(tmp_path / "pairs") == expected


@pytest.mark.parametrize(
    ("text", "terms", "said"),
    [
        ("Name;Définition\nLime;a fruit", [["Lime", "a fruit"]], ""),
        ("Name;Requested by\nLime;Ann", [["Lime", ""]], ""),
        ("Category;Name\nFruit;Lime", [["Lime", ""]], ""),
        ("Nom;Définition\nLime;agrume", [["Lime", "agrume"]], "'Nom' is read as the title"),
        ("Category\nLime", [["Lime", ""]], "'Category' is read as the title"),
        ("Wort\nLime", [["Wort", ""], ["Lime", ""]], "line 1: 'Wort' is read as data"),
        ("class\ta group", [["class", "a group"]], "is read as data"),
    ],
)
def test_the_header_of_terms(tmp_path, warnings_logged, text, terms, said):
    (tmp_path / "a.csv").write_text(text, "utf-8")
    assert [row.cells[:2] for row in read_terms(str(tmp_path / "a.csv")).rows] == terms
    assert said in warnings_logged() if said else not warnings_logged()


@pytest.mark.parametrize("text", ["Wort;Définition\nLime;x", "Wort;Category\nLime;x", "Nr;Wort\n1;Lime\n2;Hake"])
def test_an_unknown_title_of_names_is_asked_for(tmp_path, text):
    (path := tmp_path / "a.csv").write_text(text, "utf-8")
    with pytest.raises(UserError, match=r"Its columns are .*'Wort'.*--column"):
        read_terms(str(path))
    for given in {"column": "wort"}, {"label": "Wort"}:
        assert read_terms(str(path), **given).rows[0].cells[0] == "Lime"


def test_workbooks(tmp_path):
    rows = [[None, "dog", "mammal"], [None, "#1, the best", 7]]
    assert pairs_in(save_workbook(tmp_path / "a.xlsx", rows)) == PAIRS
    labelled = save_workbook(tmp_path / "b.xlsx", [["a", "b"]], [["child", "parent", "label"], ["dog", "mammal", True]])
    assert pairs_in(labelled, labelled=True) == [["dog", "mammal", "1"]]
    terms = save_workbook(tmp_path / "c.xlsx", [["New"], [], ["Definition", "Term"], ["a bread", "rye"], [None, 7]])
    assert [row.cells[:2] for row in read_terms(str(terms)).rows] == [["rye", "a bread"], ["7", ""]]
    with pytest.raises(UserError, match="several sheets"):
        pairs_in(save_workbook(tmp_path / "d.xlsx", rows, rows))
    with pytest.raises(UserError, match="B1 was never computed"):
        pairs_in(save_workbook(tmp_path / "e.xlsx", [["dog", "=C1"]]))


@pytest.mark.parametrize("titles", [("child", "parent"), ("a", "b")])
def test_parquet(tmp_path, titles):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(arrow.table(list(map(list, zip(*PAIRS, strict=True))), titles), tmp_path / "pairs")
    assert pairs_in(tmp_path / "pairs") == PAIRS
