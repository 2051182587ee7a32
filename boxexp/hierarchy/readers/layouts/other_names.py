"""The columns that give a node more names: synonyms, labels in other languages, and second ids."""

import re
from dataclasses import dataclass

from boxexp.hierarchy.readers.draft import Draft
from boxexp.hierarchy.readers.frame import Frame
from boxexp.hierarchy.readers.options import ReaderOptions
from boxexp.hierarchy.readers.words import KEYS, is_synonyms, language_of, nearest_tag
from boxexp.io.table import LIST


@dataclass(frozen=True)
class OtherNames:
    synonyms: dict[int, re.Pattern[str]]  # what splits the cells of each column
    languages: dict[int, str]
    keys: list[int]

    @classmethod
    def find(cls, draft: Draft, frame: Frame, options: ReaderOptions, node: int | None) -> "OtherNames | None":
        """Among the columns that the draft does not yet read. `node` is that of the nodes, if they have one."""
        used = draft.origin.read_columns - {node}
        free = [column for column in range(frame.width) if column != node and column not in used]
        titled = [column for column in free if is_synonyms(frame.titles[column])]
        synonyms = titled if options.synonyms is None else [frame.find(options.synonyms)]
        # In the column of labels, the synonyms are the labels of a node's further rows, and are not split.
        synonyms = [column for column in synonyms if column not in used]
        keys = [
            column for column in free if node is not None and column in frame.filled and _is_key(frame, column, node)
        ]
        languages = language_columns(frame)
        draft.origin.other_columns = {*draft.origin.other_columns, *synonyms, *languages, *keys}
        splitters = {column: _splitter(frame, column) for column in synonyms}
        return cls(splitters, languages, keys) if splitters or languages or keys else None

    def add(self, draft: Draft, name: str, cells: list[str]) -> None:
        for column, splitter in self.synonyms.items():
            draft.add_synonyms(name, map(str.strip, splitter.split(cells[column])))
        for column, tag in self.languages.items():
            if cells[column]:
                draft.translations.setdefault(name, {}).setdefault(tag, cells[column])
        for column in self.keys:
            if cells[column]:
                draft.add_code(cells[column], name)


def language_columns(frame: Frame) -> dict[int, str]:
    """Titles such as label_de, or bare tags where EN is among them."""
    tags = {column: tag for column, title in enumerate(frame.titles) if (tag := language_of(title))}
    bare = {column: title.lower() for column, title in enumerate(frame.titles) if re.fullmatch("[A-Za-z]{2}", title)}
    bare = {column: tag for column, tag in bare.items() if not frame.meanings[column].plain}
    return tags or (bare if "en" in bare.values() else {})


def usual_language(frame: Frame) -> int | None:
    """The column of English labels, or else of the first language."""
    columns = {tag: column for column, tag in reversed(language_columns(frame).items())}
    english = nearest_tag(columns, "en")
    return columns[english] if english else min(columns.values(), default=None)


def _splitter(frame: Frame, column: int) -> re.Pattern[str]:
    """A comma splits synonyms only in a column that has no plainer mark."""
    marks = f"[|;\n{LIST}]"
    has_marks = column in frame.table.lists or re.search(marks, "".join(frame.columns[column]))
    is_portal = "Class ID" in frame.titles  # whose synonyms hold commas and semicolons
    return re.compile(r"\|" if is_portal else marks if has_marks else rf"{marks}|,(?!\d)")


def _is_key(frame: Frame, column: int, node: int) -> bool:
    """Whether it is titled as an id, and each of its values belongs to one node."""
    role, plain = frame.meanings[column]
    if role not in (None, "child") or not plain & KEYS:
        return False
    pairs = {pair for pair in zip(frame.grid[column], frame.grid[node], strict=True) if pair[0]}
    return len({key for key, _ in pairs}) >= 0.9 * len(pairs)
