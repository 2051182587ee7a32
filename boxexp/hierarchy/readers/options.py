"""What a user can say about a file that the file does not say itself."""

import codecs
import shlex
from dataclasses import dataclass

from boxexp.errors import UserError, require

FORMATS = ("csv", "tsv", "xlsx", "parquet", "paths", "obo", "rdf", "ncbi", "graphml")
FORMAT_NAMES = (
    {name: name for name in FORMATS}
    | dict.fromkeys(["owl", "skos", "rdfs", "rdfxml", "turtle", "ttl", "nt"], "rdf")
    | {"dmp": "ncbi", "xlsm": "xlsx"}
)


def flags(**settings: object) -> str:
    """Settings as both kinds of user type them: '--child 2 (or data.child=2)'."""
    values = {key: shlex.quote(str(value)) for key, value in settings.items()}
    dashed = " ".join(f"--{key.removesuffix('_column')} {value}" for key, value in values.items())
    return f"{dashed} (or {' '.join(f'data.{key}={value}' for key, value in values.items())})"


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
    cycles: str = "merge"
    undirected: bool = False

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
        for key in "child", "parent", "path_column":
            column = getattr(self, key)
            if type(column) not in (str, int, type(None)) or column in ("", "0") or _below_one(column):
                raise self._refusal(key, "a header name, or a number from 1")
        if self.separator is not None and not (isinstance(self.separator, str) and self.separator):
            raise self._refusal("separator", "text, such as '>' or '.'")
        if self.separator in ("\\t", "tab"):  # a real tab is hard to type
            object.__setattr__(self, "separator", "\t")
        require(
            (self.path_column is None and self.format != "paths") or self.child is self.parent is None,
            "Paths have no child or parent column. Drop --child and --parent (data.child, data.parent).",
        )

    def _choose(self, key: str, choices: dict, in_words: str) -> None:
        value = getattr(self, key)
        value = value.lower() if isinstance(value, str) else value
        if not isinstance(value, str | bool | None) or value not in choices:
            raise self._refusal(key, in_words)
        object.__setattr__(self, key, choices[value])

    def _refusal(self, key: str, wanted: str) -> UserError:
        return UserError(f"--{key.removesuffix('_column')} (data.{key}) takes {wanted}, not {getattr(self, key)!r}.")


def _below_one(column: object) -> bool:
    return isinstance(column, int) and column < 1
