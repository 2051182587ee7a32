"""A table with a column for each level or rank. A node is its whole path, with the gaps left out."""

from collections.abc import Sequence

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Draft, shown, some
from boxexp.hierarchy.readers.frame import Frame
from boxexp.hierarchy.readers.layouts.other_names import OtherNames
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import DEFINITIONS, IDS, MAYBE_MISSING, MISSING, joined_words


def read_levels(frame: Frame, levels: Sequence[int], options: ReaderOptions) -> Draft:
    require(len(set(levels)) == len(levels), f"{frame.table.path}: --levels (data.levels) names a column twice.")
    _check_columns(frame, levels, options)
    label = frame.pick(options.label, set())
    definition = frame.pick(options.definition, DEFINITIONS, *levels, label)
    ids = frame.pick(None, IDS, *levels, label, definition)
    draft = frame.draft("levels", "each level holds the next", id=ids, label=label, definition=definition)
    draft.columns = {"levels": ", ".join(map(frame.describe, levels))} | draft.columns
    draft.origin.levels = levels
    other_names = OtherNames.find(draft, frame, options, None)
    blanks = _blanks(frame, levels, options)
    # People write a top level once, or in every row. Only in the first case does a blank mean "as above".
    top = next((depth for depth, level in enumerate(levels) if frame.columns[level]), 0)
    tops = frame.columns[levels[top]]
    carries = len(set(tops)) == len(tops)
    steps, empty = [""] * len(levels), []
    for line, cells in frame.whole_rows():
        filled = [cells[level] for level in levels]
        first = next((depth for depth, step in enumerate(filled) if step), 0)
        if not blanks.isdisjoint(filled):
            filled = ["" if step in blanks else step for step in filled]
        if not any(filled):
            empty.append(" ".join(cells).strip())
            continue
        if first > top and not carries and options.no_parent != "":
            raise UserError(
                f"{draft.source}, line {line}: {shown(cells[levels[first]])} has no level before it, though other "
                f"rows repeat theirs. Fill them in. If it starts a tree of its own, pass {flags(no_parent='')}."
            )
        steps = steps[:first] + filled[first:] if carries else filled
        name = ""
        for step in filter(None, steps):
            name = draft.add_step(name, step, line)
        draft.listed.append(draft.numbers[name])
        if ids is not None and cells[ids]:
            draft.add_code(cells[ids], name)
        for column, texts in (label, draft.labels), (definition, draft.definitions):
            if column is not None and cells[column]:
                texts[name] = cells[column]
        if other_names:
            other_names.add(draft, name, cells)
    draft.skip_rows("level", empty, flags(levels="A,B,C"))
    return draft


def _blanks(frame: Frame, levels: Sequence[int], options: ReaderOptions) -> set[str]:
    """What stands for an empty level. 'None' may be a name, unless it stands in several columns."""
    if options.no_parent is not None:
        return {options.no_parent} - {""}
    blanks = {spelling for word in MISSING for spelling in (word, word.upper(), word.title())}
    columns: dict[str, int] = {}
    for level in levels:
        for step in set(frame.columns[level]):
            if step.lower() in MAYBE_MISSING:
                columns[step] = columns.get(step, 0) + 1
    for step, count in sorted(columns.items()):
        require(
            count > 1 or step == "NaN",
            f"{frame.table.path} has the level {shown(step)}. If that means an empty level, "
            f"pass {flags(no_parent=step)}. If it is a name, pass {flags(no_parent='')}.",
        )
    return blanks | set(columns)


def _check_columns(frame: Frame, levels: Sequence[int], options: ReaderOptions) -> None:
    frame.table.refuse_faults(levels, frame.sample[0].line)
    # A column such as 'clade' is a rank too, but 'phylum id' and 'Level 1 notes' only describe one.
    words = [joined_words(frame.titles[level]) for level in levels]
    is_numbered = any(character.isdecimal() for character in words[0])
    for column in frame.filled if options.levels is None and not is_numbered else ():
        describes = frame.meanings[column].plain or any(word in joined_words(frame.titles[column]) for word in words)
        if min(levels) < column < max(levels) and not describes and not frame.is_numeric(column):
            every = ",".join(str(level + 1) for level in sorted([*levels, column], reverse=levels[0] > levels[-1]))
            raise UserError(
                f"{frame.table.path} has {frame.describe(column)} between its levels. If that is a level too, "
                f"pass {flags(levels=every)}. If not, pass the same without {column + 1}."
            )
    line, cells = frame.sample[0]
    tops = frame.columns[levels[0]]
    is_odd = tops and tops.count(tops[0]) == 1 and len(set(tops)) < len(tops)
    require(
        not (frame.header is options.header is None and is_odd),
        f"{frame.table.path}, line {line} ({some(cells)}) is the only row of its top level. "
        f"If it is a header, pass {flags(header='yes')}. If not, pass {flags(header='no')}.",
    )
