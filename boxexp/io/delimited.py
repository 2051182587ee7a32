"""Text whose columns are split by tabs, semicolons, bars, commas or spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, takewhile

from boxexp.errors import UserError
from boxexp.io.table import Row, Table, tidy
from boxexp.io.text import Text

# On a tie the earlier wins, since it is the less likely to be part of a cell.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}

_SAMPLE = 200  # rows
_START = 20_000  # characters
_MARKS = ("#", "% ", "// ")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*$', re.MULTILINE)
# A comment, a code fence, or the rule under a Markdown or SQL header.
_NOT_A_ROW = re.compile(r" *+(?:#+(?: |$)|```|(?=.*---)[-|+: ]+$)")


def read_delimited(text: Text, separators: Iterable[str] = SEPARATORS, quotes: bool = True) -> Table:
    """Splits at whichever of `separators` gives the most even rows; if none does, a line is one cell."""
    likely = _likely_separators(text, list(separators), quotes)
    separator = likely[0] if likely else None
    # Much tab-separated text never quotes, and then a quotation mark is part of its cell.
    quotes = quotes and '"' in text.content and (separator != "\t" or _quotes_pair_up(text))
    kind = f"{SEPARATORS[separator]}-separated text" if separator else "text"
    first = next(_rows(text, separator, quotes), Row(0, [])).line
    above = takewhile(lambda numbered: numbered[0] < first, text.lines())
    comments = [
        Row(number, [tidy(cell) for cell in line.lstrip("#%/ ").split(separator)])
        for number, line in islice(above, _SAMPLE)
        if separator and line.startswith(_MARKS)
    ]
    return Table(
        text.path,
        f"{kind}, {text.encoding}",
        lambda: _rows(text, separator, quotes),
        [*text.warnings, *_doubts(text, separator, likely[1:], first)],
        separator,
        comments,
    )


def _likely_separators(text: Text, separators: list[str], quotes: bool) -> list[str]:
    """The best, followed by any that does as well."""
    if (hint := _EXCEL_HINT.match(text.content)) and hint[1] in separators:
        return [hint[1]]
    scores: dict[str, tuple[int, int]] = {}
    for separator in separators:
        widths = _widths(text, separator, quotes)
        wide = Counter(width for width in widths if width > 1)
        even = max(wide.values(), default=0)
        titles = len(list(takewhile(lambda width: width == 1, widths[:5])))
        if separator == " ":
            is_plausible = not scores and even >= 0.9 * len(widths)
        else:  # punctuation has a space after it, and is in fewer rows
            is_tight = not titles and f"{separator} " not in text.content[:_START]
            is_plausible = (is_tight or wide.total() > (len(widths) - titles) / 2) and even > (len(widths) > 3)
        if wide and is_plausible:
            # Tabs are not in names by chance, so uneven rows do not count against them.
            scores[separator] = (wide.total() if separator == "\t" else even, wide.total())
    return [separator for separator, score in scores.items() if score == max(scores.values())]


def _doubts(text: Text, separator: str | None, rivals: list[str], first_line: int) -> Iterator[str]:
    if separator is None or separator == " ":
        return
    for rival in rivals:
        if separator != "\t" and f"{rival} " not in text.content[:_START]:
            fix = f"--separator '{rival}' (data.separator)"
            yield f"Columns are split at {separator!r}, but {rival!r} fits too. For that, pass {fix}."
    if "# " in text.content:
        is_split = re.compile(rf" *+#+ .*{re.escape(separator)}\S").match
        if lines := [number for number, line in text.lines() if number > first_line and is_split(line)]:
            yield f"Line {lines[0]} is skipped as a comment. If it is a row, put its first cell in quotes."


def _widths(text: Text, separator: str, quotes: bool) -> list[int]:
    if quotes:
        with suppress(UserError):
            return [len(row.cells) for row in islice(_rows(text, separator, True), _SAMPLE)]
        # Broken quotes are reported later. Here, what is in quotes must not pass for columns.
        start = re.sub(r'"[^"\n]*"', "_", text.content[:_START])
        text = Text(text.path, start, text.encoding)
    return [len(row.cells) for row in islice(_rows(text, separator, False), _SAMPLE)]


def _quotes_pair_up(text: Text) -> bool:
    try:
        cells = (cell for row in _rows(text, "\t", True) for cell in row.cells)
        return not any("\t" in cell and "\n" in cell for cell in cells)
    except UserError:
        return False


def _is_row(number: int, line: str, separator: str | None) -> bool:
    if _NOT_A_ROW.match(line) or (number == 1 and _EXCEL_HINT.match(line)):
        return False
    # "#hashtag,topic" and "% fat,nutrient" are rows; "#note" is not.
    return not line.startswith(_MARKS) or (separator is not None and separator != " " and separator in line)


def _rows(text: Text, separator: str | None, quotes: bool) -> Iterator[Row]:
    lines = text.lines()
    for number, line in lines:
        if not _is_row(number, line, separator):
            continue
        if quotes and '"' in line:
            cells = _split_quoted(text, number, line, lines, separator)
        else:
            cells = line.split(None if separator == " " else separator) if separator else [line]
        cells = [tidy(cell) for cell in cells]
        if any(cells):
            yield Row(number, cells)


def _split_quoted(
    text: Text, number: int, line: str, following: Iterator[tuple[int, str]], separator: str | None
) -> list[str]:
    """The cells of one row, which takes lines from `following` while a quote is open."""
    if separator is None:
        quoted = re.fullmatch(r'"((?:[^"]|"")*+)"', line.strip())
        return [quoted[1].replace('""', '"') if quoted else line]

    def feed() -> Iterator[str]:
        yield line.rstrip(" ") + "\n"
        for _, more in following:
            yield more.rstrip(" ") + "\n"

    # The csv module takes spaces before a quoted cell, but not after one.
    for attempt in feed(), [re.sub(rf'" +(?={re.escape(separator)})', '"', line.rstrip(" "))]:
        with suppress(csv.Error):
            return next(csv.reader(attempt, delimiter=separator, skipinitialspace=True, strict=True))
    raise UserError(
        f"{text.path}, line {number}: a quote opens a cell but does not close at its end. "
        'Put the whole cell in quotes, and write a quote inside it as "".'
    )
