import datetime
import io
import re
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


def test_a_sheet_with_the_header_is_chosen_and_two_are_refused(read, refusal):
    def add(*rows):
        def change(book):
            sheet = book.create_sheet("More", 0)
            for row in rows:
                sheet.append(row)

        return workbook(ROWS, change)

    assert read(add(["version", "2"], ["author", "Ann"])).pairs == "dog<animal"
    assert "'More', 'Sheet'. Pass --sheet" in refusal(add(ROWS[0], ["oak", "tree"]))


def test_a_cell_that_is_merged_down_belongs_to_each_row(read):
    def merge(book):
        for cells in "A1:B1", "B3:B5":
            book.active.merge_cells(cells)

    rows = [["Title"], *ROWS, ["cat"], ["fox"], ["animal"]]
    assert read(workbook(rows, merge)).pairs == "cat<animal dog<animal fox<animal"


def test_a_date_is_refused_only_in_a_column_that_is_read(read, refusal):
    day = datetime.date(2024, 3, 1)
    assert "A3 holds a date" in refusal(workbook([*ROWS, [day, "gene"]]))
    assert read(workbook([[day], [*ROWS[0], "added"], [*ROWS[1], day]])).pairs == "dog<animal"


def with_formula(cell, is_computed):
    """The parent in row 3 is a formula. A program that cannot compute one asks Excel to, as openpyxl does."""
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook([*ROWS, ["pug", "=A2"]]))) as old, zipfile.ZipFile(saved, "w") as new:
        for name in old.namelist():
            xml = re.sub(rb'<c r="B3".*?</c>', b'<c r="B3"' + cell + b"</c>", old.read(name))
            new.writestr(name, xml.replace(b'fullCalcOnLoad="1"', b"") if is_computed else xml)
        if is_computed:
            new.writestr("xl/calcChain.xml", "<calcChain/>")
    return saved.getvalue()


@pytest.mark.parametrize("cell", [b"><f>A2</f><v>0</v>", b' t="str"><f>A2</f><v></v>', b"><f>A2</f>"])
def test_a_formula_that_was_never_computed_is_refused(refusal, cell):
    assert "the formula in B3 was never computed" in refusal(with_formula(cell, is_computed=False))


def test_a_formula_is_read_as_its_result(read):
    assert read(with_formula(b' t="str"><f>A2</f><v>dog</v>', is_computed=False)).pairs == "dog<animal pug<dog"
    assert read(with_formula(b' t="str"><f>A2</f><v></v>', is_computed=True)).pairs == "dog<animal"
    assert read(workbook([[*ROWS[0], "length"], [*ROWS[1], "=LEN(A2)"]])).pairs == "dog<animal"


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (1.1 + 0.1, "General", "1.2"),
        (101, r"00\.00", "01.01"),
        (10101, '00"."00"."00', "01.01.01"),
        (111011, "00-0000", "11-1011"),
        (7, '"A"000', "A007"),
        (12345, "000", "12345"),
        (12345, "0", "12345"),
        (0, "0", "0"),
        (0.5, "00.00", "00.50"),
        (1.5, "0.0#", "1.5"),
        (1, r"[<100]00;00\.00", "01"),
        (101, r"[<100]00;00\.00", "01.01"),
        (1.25, "0.0", "1.25"),
        (1001, "#,##0", "1001"),
        (7, "@", "7"),
        (7, "0_ ", "7"),
    ],
)
def test_number_formats(read, value, number_format, shown):
    def apply(book):
        book.active["A2"].number_format = number_format

    assert read(workbook([ROWS[0], [value, "r"]], apply)).pairs == f"{shown}<r"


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
    result = read(table(id=[1, 2, 3], parents=[[], [1], [1, 2]], synonyms=[["a", "b, c"], None, []]))
    assert (result.pairs, result.graph.synonyms) == ("2<1 3<1 3<2", {"1": ["a", "b, c"]})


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
