"""Text whose columns are split by tabs, semicolons, bars, commas or spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, takewhile, tee

from boxexp.errors import UserError
from boxexp.io.table import LIST, Fault, Row, Table, clean_text
from boxexp.io.text import Text

# On a tie the earlier wins, since it is the less likely to be part of a cell.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}

_SAMPLE = 200  # rows
_START = 20_000  # characters
_MARKS = ("#", "% ", "// ")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*$', re.MULTILINE)
# A comment, a code fence, or the rule under a Markdown or SQL header.
_NOT_A_ROW = re.compile(r" *+(?:#+(?: |$)|```|(?=.*---)[-|+: ]+$)")


@dataclass(frozen=True)
class _Dialect:
    separator: str | None  # with None, a line is one cell
    quote: str | None  # with None, quotation marks are part of their cells
    comments: bool


def read_delimited(
    text: Text, separators: Iterable[str] = SEPARATORS, quotes: bool = True, comments: bool = True
) -> Table:
    """Splits at whichever of `separators` gives the most even rows; if none does, a line is one cell.

    Without `comments` every line is a row, and the quotes of tab-separated text are judged row by row.
    """
    dialect = _Dialect(None, _quote_of(text) if quotes else None, comments)
    separator, *rivals = _likely_separators(text, list(separators), dialect) or [None]
    dialect = replace(dialect, separator=separator)
    # Much tab-separated text never quotes, and then a quotation mark is part of its cell.
    if comments and separator == "\t" and dialect.quote == '"' and not _quotes_pair_up(text, dialect):
        dialect = replace(dialect, quote=None)
    first = next(_rows(text, dialect), Row(0, []))
    above = takewhile(lambda numbered: numbered[0] < first.line, text.lines())
    remarks = [
        Row(number, [clean_text(cell) for cell in line.lstrip("#%/ ").split(separator)])
        for number, line in islice(above, _SAMPLE)
        if separator and line.startswith(_MARKS)
    ]
    kind = f"{SEPARATORS[separator]}-separated text" if separator else "text"
    return Table(
        text.path,
        f"{kind}, {text.encoding}",
        lambda: _rows(text, dialect),
        [*text.warnings],
        separator,
        remarks,
        faults=[*_doubts(text, dialect, rivals, first.line)],
    )


def unquoted(line: str) -> str:
    """A line that is one cell in quotes, without them. Any other line is left as it is."""
    with suppress(csv.Error):
        return next(csv.reader([line.strip()], delimiter=LIST, strict=True))[0] if '"' in line else line
    return line


def _quote_of(text: Text) -> str | None:
    """Single quotes count only where most lines have a cell in them, since names hold apostrophes."""
    start = text.content[:_START]
    lines = [line for line in start.splitlines()[:_SAMPLE] if line.strip(",;|\t ")]
    single = sum(bool(re.search(r"(?:^|[,;|\t] ?)'.*'(?:[,;|\t]|$)", line[:500])) for line in lines)
    if single >= len(lines) / 2 > 0 and not re.search(r'(?:^|[,;|\t])"', start, re.MULTILINE):
        return "'"
    return '"' if '"' in text.content else None


def _likely_separators(text: Text, separators: list[str], dialect: _Dialect) -> list[str | None]:
    """The best, followed by any that does as well. clevercsv splits at commas in names, and settles a tie unasked."""
    if (hint := _EXCEL_HINT.match(text.content)) and hint[1] in separators:
        return [hint[1]]
    if separators == ["\t"] and not dialect.comments:
        return ["\t"]
    scores: dict[str, tuple[int, ...]] = {}
    for separator in separators:
        rows, quotes_close = _sample(text, replace(dialect, separator=separator))
        wide = Counter(len(cells) for cells in rows if len(cells) > 1)
        even = max(wide.values(), default=0)
        titles = len(list(takewhile(lambda cells: len(cells) == 1, rows[:5])))
        # Punctuation has a space after it, and is in fewer rows.
        is_tight = separator == "\t" or f"{separator} " not in text.content[:_START]
        if separator == " ":
            is_plausible = not scores and even >= 0.9 * len(rows)
        else:
            is_common = wide.total() > (len(rows) - titles) / 2 or (is_tight and not titles)
            is_plausible = is_common and even > (len(rows) > 3)
        if wide and (is_plausible or not dialect.comments):
            cut_quotes = sum(cell.count(dialect.quote or '"') % 2 for cells in rows for cell in cells)
            # Tabs are not in names by chance, so nothing counts against them.
            is_tab = separator == "\t"
            tie_breaks = is_tab, quotes_close, -cut_quotes, is_tight
            scores[separator] = (wide.total() if is_tab else even, wide.total(), *tie_breaks)
    return [separator for separator, score in scores.items() if score == max(scores.values())]


def _doubts(text: Text, dialect: _Dialect, rivals: list[str | None], first_line: int) -> Iterator[Fault]:
    separator = dialect.separator
    if separator is None or separator == " ":
        return
    if rivals:
        fix = f"Pass --separator '{separator}' or --separator '{rivals[0]}' (data.separator)."
        fix = fix if dialect.comments else "Put a header above the rows."
        yield Fault(first_line, None, f"{separator!r} and {rivals[0]!r} split the columns equally well. {fix}")
    if dialect.comments and "# " in text.content:
        is_split = re.compile(rf" *+#+ .*{re.escape(separator)}\S").match
        for number, line in text.lines():
            if number > first_line and is_split(line):
                fix = "If it is a row, put its first cell in quotes. If not, delete it."
                yield Fault(number, None, f"this starts as a comment does, but has cells. {fix}")
                return


def _sample(text: Text, dialect: _Dialect) -> tuple[list[list[str]], bool]:
    """The first rows, and whether their quotes close."""
    with suppress(UserError):
        return [row.cells for row in islice(_rows(text, dialect), _SAMPLE)], True
    # Broken quotes are reported later. Here, what is in quotes must not pass for columns.
    start = Text(text.path, re.sub(r'"[^"\n]*"', "_", text.content[:_START]), text.encoding)
    return [row.cells for row in islice(_rows(start, replace(dialect, quote=None)), _SAMPLE)], False


def _quotes_pair_up(text: Text, dialect: _Dialect) -> bool:
    try:
        return not any("\t" in cell and "\n" in cell for row in _rows(text, dialect) for cell in row.cells)
    except UserError:
        return False


def _is_comment(line: str, dialect: _Dialect) -> bool:
    if not dialect.comments:
        return line.startswith("```")
    # "#hashtag,topic" and "% fat,nutrient" are rows; "#note" is not.
    is_split = dialect.separator not in (None, " ") and str(dialect.separator) in line
    return bool(_NOT_A_ROW.match(line)) or (line.startswith(_MARKS) and not is_split)


def _rows(text: Text, dialect: _Dialect) -> Iterator[Row]:
    separator, quote = dialect.separator, dialect.quote
    clean = str.strip if text.is_composed else clean_text
    (lines,) = tee(islice(text.lines(), bool(_EXCEL_HINT.match(text.content)), None), 1)
    for number, line in lines:
        if not line[:1].isalnum() and _is_comment(line, dialect):
            continue
        if separator is None:
            cells = [unquoted(line) if quote else line]
        elif quote and quote in line:
            cells, further_lines = _split_quoted(text, number, line, tee(lines)[1], dialect)
            for _ in range(further_lines):
                next(lines)
        else:
            cells = line.split(None if separator == " " else separator)
        cells = list(map(clean, cells))
        if any(cells):
            yield Row(number, cells)


def _split_quoted(
    text: Text, number: int, line: str, ahead: Iterator[tuple[int, str]], dialect: _Dialect
) -> tuple[list[str], int]:
    """The cells of one row, and how many lines it takes from `ahead` while a quote is open."""
    separator, quote = str(dialect.separator), str(dialect.quote)
    is_lenient = quote == "'" or (separator == "\t" and not dialect.comments)
    further = (more for _, more in ahead) if quote == '"' else ()
    lines = (part.rstrip(" ") + "\n" for part in chain([line], further))
    # The csv module takes spaces before a quoted cell, but not after one.
    tight = re.sub(rf"{quote} +(?={re.escape(separator)})", quote, line.rstrip(" "))
    for attempt in lines, [tight]:
        reader = csv.reader(attempt, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
        with suppress(csv.Error):
            cells = next(reader)
            if not (is_lenient and any("\t" in cell for cell in cells)):
                return cells, reader.line_num - 1
    if quote == "'":  # which nobody doubles, as in 'Children's toys'
        return [re.sub(r"^\s*'(.*)'\s*$", r"\1", cell) for cell in line.split(separator)], 0
    if is_lenient:
        return line.split(separator), 0
    raise UserError(
        f"{text.path}, line {number}: a quote opens a cell but does not close at its end. "
        'Put the whole cell in quotes, and write a quote inside it as "".'
    )
