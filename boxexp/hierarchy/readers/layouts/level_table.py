"""A table with a column for each level or rank. A node is its whole path, with the gaps left out."""

from collections.abc import Sequence

from boxexp.errors import require
from boxexp.hierarchy.readers.draft import Draft, some
from boxexp.hierarchy.readers.frame import Frame
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import DEFINITIONS, IDS, PLACEHOLDERS


def read_levels(frame: Frame, levels: Sequence[int], options: ReaderOptions) -> Draft:
    require(len(set(levels)) == len(levels), f"{frame.table.path}: --levels (data.levels) names a column twice.")
    label = frame.pick(options.label, set())
    definition = frame.pick(options.definition, DEFINITIONS, *levels, label)
    ids = frame.pick(None, IDS, *levels, label, definition)
    draft = frame.draft("levels", "each level holds the next", id=ids, label=label, definition=definition)
    draft.columns = {"levels": ", ".join(map(frame.describe, levels))} | draft.columns
    # People write a top level once, or in every row. Only in the first case does a blank mean "as above".
    tops = next((frame.columns[level] for level in levels if frame.columns[level]), [])
    carries = len(set(tops)) == len(tops)
    steps, topless = [""] * len(levels), []
    for line, cells in frame.whole_rows():
        own = [cells[level] if cells[level] != options.no_parent else "" for level in levels]
        if (first := next((depth for depth, step in enumerate(own) if step), None)) is None:
            continue
        if any(steps[:first]) and (not carries or any(own[first + 1 :])):
            topless.append(line)
        steps = steps[:first] + own[first:] if carries else own
        name = ""
        for step in filter(None, steps):
            name = draft.add_step(name, step)
        if ids is not None and cells[ids]:
            draft.codes.setdefault(cells[ids], name)
        for column, texts in (label, draft.labels), (definition, draft.definitions):
            if column is not None and cells[column]:
                texts[name] = cells[column]
    if topless:
        reading = "take it from the row above" if carries else "start a tree of their own"
        draft.warnings.append(
            f"Rows with no top level, which {reading}: {len(topless):,}, the first on line {topless[0]}."
        )
    _check(draft, frame, levels, options)
    return draft


def _check(draft: Draft, frame: Frame, levels: Sequence[int], options: ReaderOptions) -> None:
    if blanks := sorted({step for step in draft.labels.values() if step.lower() in PLACEHOLDERS}):
        draft.warn_of("Levels that look like a missing value", blanks, f"If so, pass {flags(no_parent=blanks[0])}.")
    between = [column for column in frame.filled if min(levels) < column < max(levels) and column not in levels]
    skipped = [frame.titles[column] for column in between if options.levels is None and not frame.is_numeric(column)]
    draft.warn_of("Columns between the levels, not read", skipped, f"To read them, pass {flags(levels='A,B,C')}.")
    line, cells = frame.sample[0]
    tops = frame.columns[levels[0]]
    if frame.header is options.header is None and tops and tops.count(tops[0]) == 1 and len(set(tops)) < len(tops):
        draft.warnings.append(f"Line {line} ({some(cells)}) is read as data. If a header, pass {flags(header='yes')}.")
