"""What a user can say about a file that the file does not say itself."""

import codecs
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, fields

from boxexp.errors import UserError, require

FORMATS = ("csv", "tsv", "xlsx", "parquet", "paths", "outline", "json", "obo", "rdf", "ncbi", "graphml", "xml")
FORMAT_NAMES = (
    {name: name for name in FORMATS}
    | dict.fromkeys(["owl", "skos", "rdfs", "rdfxml", "turtle", "ttl", "nt", "ofn"], "rdf")
    | {"dmp": "ncbi", "xlsm": "xlsx", "jsonl": "json", "jsonld": "json"}
)
_COLUMN = "a header name, or a number from 1"
_TAG = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z\d]{1,8})*")
_FOR_ANY_FILE = ("format", "encoding", "cycles", "undirected", "language")


def _flag(key: str) -> str:
    return "--" + key.removesuffix("_column").replace("_", "-")


def flags(**settings: object) -> str:
    """Settings as both kinds of user type them: '--child 2 (or data.child=2)'."""
    values = {key: shlex.quote(str(value)) for key, value in settings.items()}
    dashed = " ".join(f"{_flag(key)} {value}" for key, value in values.items())
    # Hydra reads nothing as null, so empty text needs quotes that outlast the shell's.
    keys = (f"data.{key}={value}" if settings[key] != "" else f"\"data.{key}=''\"" for key, value in values.items())
    return f"{dashed} (or {' '.join(keys)})"


def relations_in(text: str) -> list[str]:
    return [name.strip() for name in re.split("[+,]", text)]


@dataclass(frozen=True)
class ReaderOptions:
    """None leaves a choice to the reader. A column is a header name, or a number from 1."""

    format: str | None = None
    encoding: str | None = None
    header: bool | None = None
    child: str | int | None = None
    parent: str | int | None = None
    path_column: str | int | None = None
    separator: str | None = None
    cycles: str = "error"
    undirected: bool = False
    levels: Sequence[str | int] | None = None  # also as "A,B,C"
    code: str | int | None = None
    relation: str | None = None
    no_parent: str | None = None
    parent_separator: str | None = None
    label: str | int | None = None
    definition: str | int | None = None
    sheet: str | None = None
    synonyms: str | int | None = None
    language: str | None = None

    def __post_init__(self) -> None:
        self._choose("format", {None: None} | FORMAT_NAMES, ", ".join(FORMATS))
        self._choose("header", {None: None, True: True, False: False, "yes": True, "no": False}, "yes or no")
        self._choose("cycles", {"merge": "merge", "error": "error"}, "merge or error")
        self._choose("undirected", {True: True, False: False}, "true or false")
        if self.encoding is not None:
            try:
                object.__setattr__(self, "encoding", codecs.lookup(str(self.encoding)).name)
            except (LookupError, ValueError):
                raise self._refusal("encoding", "a name such as utf-8, utf-16 or cp1252") from None
        for key in "child", "parent", "path_column", "code", "label", "definition", "synonyms":
            if getattr(self, key) is not None and not _is_column(getattr(self, key)):
                raise self._refusal(key, _COLUMN)
        for key in "relation", "no_parent", "parent_separator", "sheet":
            if (text := getattr(self, key)) is not None:
                if type(text) not in (str, int, float) or (text == "" and key != "no_parent"):
                    raise self._refusal(key, "text")
                object.__setattr__(self, key, str(text))  # YAML takes 0 and 2022 for numbers
        if self.language is not None:
            if not (isinstance(self.language, str) and _TAG.fullmatch(self.language)):
                raise self._refusal("language", "a language tag such as de or pt-BR")
            object.__setattr__(self, "language", self.language.lower().replace("_", "-"))
        if self.levels is not None:
            self._list_levels()
        if self.separator is not None and not (isinstance(self.separator, str) and self.separator):
            raise self._refusal("separator", "text, such as '>' or '.'")
        if self.separator in ("\\t", "tab"):  # a real tab is hard to type
            object.__setattr__(self, "separator", "\t")
        require(
            (self.path_column is None and self.format != "paths") or self.child is self.parent is None,
            "Paths have no child or parent column. Drop --child and --parent (data.child, data.parent).",
        )

    @property
    def wants_paths(self) -> bool:
        return self.path_column is not None or self.format == "paths" or self.separator is not None

    def refuse_unused(self, subject: str, *used: str) -> None:
        """A flag that changes nothing would let its user believe that it had."""
        for key in (field.name for field in fields(self) if field.name not in (*used, *_FOR_ANY_FILE)):
            require(getattr(self, key) is None, f"{subject} has no use for {_flag(key)} (data.{key}). Leave it out.")

    def reverses(self, subject: str, first: str, second: str) -> bool:
        """For edges with only two ends, of which `first` is usually the child. They are also numbered 1 and 2."""
        numbers = {first: 1, second: 2, "1": 1, "2": 2, "None": None}
        child, parent = (numbers.get(str(end), 0) for end in (self.child, self.parent))
        require(
            0 not in (child, parent) and (child is None or child != parent),
            f"{subject} has the ends {first} and {second}. Pass {flags(child=second, parent=first)}, or the reverse.",
        )
        return child == 2 or parent == 1

    def _list_levels(self) -> None:
        levels = [name.strip() for name in self.levels.split(",")] if isinstance(self.levels, str) else self.levels
        if not isinstance(levels, Sequence) or len(levels) < 2 or not all(map(_is_column, levels)):
            raise self._refusal("levels", f"two or more columns split by commas, each {_COLUMN}")
        object.__setattr__(self, "levels", list(levels))

    def _choose(self, key: str, choices: dict, in_words: str) -> None:
        value = getattr(self, key)
        value = value.lower() if isinstance(value, str) else value
        if not isinstance(value, str | bool | None) or value not in choices:
            raise self._refusal(key, in_words)
        object.__setattr__(self, key, choices[value])

    def _refusal(self, key: str, wanted: str) -> UserError:
        return UserError(f"{_flag(key)} (data.{key}) takes {wanted}, not {getattr(self, key)!r}.")


def _is_column(column: object) -> bool:
    return (type(column) is str and column not in ("", "0")) or (type(column) is int and column >= 1)
