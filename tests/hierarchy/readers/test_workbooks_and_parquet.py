import datetime
import io
import zipfile

import pytest

openpyxl = pytest.importorskip("openpyxl")
arrow = pytest.importorskip("pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")

SHEET = "xl/worksheets/sheet1.xml"
ROWS = [["child", "parent"], ["dog", "animal"]]


def workbook(rows, change=lambda book: None):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(saved)
    return saved.getvalue()


def with_sheet(change):
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook(ROWS))) as old, zipfile.ZipFile(saved, "w", 8) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == SHEET else old.read(name))
    return saved.getvalue()


def table(**columns):
    saved = io.BytesIO()
    parquet.write_table(arrow.table(columns), saved, row_group_size=2)
    return saved.getvalue()


def test_cells_are_read_as_excel_shows_them(read):
    def pad(book):
        book.active["C6"].number_format, book.active["C7"].number_format = "000", "0.00"

    rows = [["Title"], [], [None, "Parent", "Child"], *([None, "r", name] for name in ["nan", 7.0, 7, 1.1])]
    result = read(workbook(rows, pad))
    assert (result.edges, result.warnings) == ({(name, "r") for name in ["nan", "7", "007", "1.10"]}, "")


def test_a_cover_sheet_is_passed_over(read):
    result = read(workbook(ROWS, lambda book: book.create_sheet("Cover", 0).append(["Read me"])))
    assert result.edges == {("dog", "animal")}
    assert "not 'Cover'" in result.warnings


def test_cells_that_are_not_what_they_seem_are_warned_of(read):
    rows = [*ROWS, ["cat", None], [datetime.date(2024, 3, 1), "gene"], ["fox", "=B2"]]
    warnings = read(workbook(rows, lambda book: book.active.merge_cells("B2:B3"))).warnings
    assert all(part in warnings for part in ["merged cells B2:B3", "A4 holds a date", "formula in B5"])


def test_paths_in_a_workbook(read):
    assert read(workbook([["Category"], ["A > B"]])).edges == {("A > B", "A")}


def test_a_wrong_recorded_size_loses_nothing(read):
    assert read(with_sheet(lambda xml: xml.replace(b"A1:B2", b"A1:A1"))).edges == {("dog", "animal")}


def test_bad_workbooks_are_refused(refusal):
    assert "is empty" in refusal(workbook([]))
    assert "not a readable workbook" in refusal(workbook(ROWS)[:500])
    assert "not a readable workbook" in refusal(with_sheet(lambda xml: xml[:-50]))
    assert "unpacks to over" in refusal(with_sheet(lambda xml: xml + b" " * 20_000_000))
    assert "entities" in refusal(with_sheet(lambda xml: b'<!DOCTYPE w [<!ENTITY a "b">]>' + xml))


def test_parquet(read):
    result = read(table(parent=["r", "r", "r", None], child=["nan", "007", "7.0", "r"], tags=[[1]] * 4))
    assert result.edges == {("nan", "r"), ("007", "r"), ("7.0", "r")}
    assert "'tags' holds lists" in result.warnings


def test_parquet_ids_that_a_gap_made_floats(read):
    result = read(table(id=[1, 2, 3], parent_id=[float("nan"), 1.0, 2.0], name=["a", "b", "c"]))
    assert (result.edges, result.labels) == ({("2", "1"), ("3", "2")}, {"1": "a", "2": "b", "3": "c"})


def test_bad_parquet_is_refused(refusal, monkeypatch):
    content = table(child=["a", "b"], parent=["r", "r"])
    assert "not a readable Parquet" in refusal(content[:-20])
    monkeypatch.setattr("boxexp.io.parquet.MAX_ROWS", 1)
    assert "limits" in refusal(content)


def test_a_sheet_is_chosen_by_name(read, refusal):
    content = workbook(ROWS, lambda book: book.create_sheet("2022").append(["oak", "tree"]))
    assert read(content, sheet=2022).edges == {("oak", "tree")}
    assert "one of 'Sheet', '2022'" in refusal(content, sheet="2021")


def test_an_escaped_line_end_is_no_part_of_a_name(read):
    assert read(workbook([*ROWS, ["pug", "dog_x000D_"]])).edges == {("dog", "animal"), ("pug", "dog")}


def test_an_outline_in_a_workbook(read):
    def indent(book):
        book.active["A3"].alignment = openpyxl.styles.Alignment(indent=2)

    assert read(workbook([["A"], [" B"], ["C"]], indent), format="outline").edges == {
        ("A > B", "A"),
        ("A > B > C", "A > B"),
    }
