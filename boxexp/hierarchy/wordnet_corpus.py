"""WordNet itself, with its glosses and its verbs, which NLTK reads from a copy on this machine."""

import io
import os
import warnings
from pathlib import Path
from typing import Any

import nltk
import numpy as np
from nltk.corpus.reader.wordnet import WordNetCorpusReader, WordNetError

from boxexp.errors import UserError, require
from boxexp.hierarchy.edges import distinct
from boxexp.hierarchy.graph import Graph

SYSTEM_FOLDER = "/usr/share/wordnet"  # where Debian's and Ubuntu's wordnet-base puts it

_LEXICOGRAPHER_FILES = 45


class _BareWordNet(WordNetCorpusReader):
    """Reads the database files alone, without the tables that NLTK's own download adds."""

    def __init__(self, root: Any) -> None:
        with warnings.catch_warnings(action="ignore"):  # that it has no other languages
            super().__init__(root, None)

    def map_wn(self, version: str = "wordnet") -> None:
        return None

    def open(self, file: str) -> Any:
        if file == "lexnames":  # the names of the topics play no part in the graph
            return io.StringIO("".join(f"{i} topic{i} 1\n" for i in range(_LEXICOGRAPHER_FILES)))
        return super().open(file)


def open_wordnet(folder: str | None = None) -> WordNetCorpusReader:
    """The one in `folder`. By default that is $WNSEARCHDIR, or else NLTK's download, or else the system's package."""
    folder = folder or os.environ.get("WNSEARCHDIR")
    for name in () if folder else ("corpora/wordnet/", "corpora/wordnet.zip/wordnet/"):
        try:
            return _BareWordNet(nltk.data.find(name))
        except LookupError:
            continue
    path = Path(folder or SYSTEM_FOLDER).resolve()
    require(
        (path / "data.noun").is_file(),
        f"WordNet's glosses are {f'not in {path}' if folder else 'not installed'}. Get them with `python -m "
        "nltk.downloader wordnet`, or name their folder in WNSEARCHDIR. For a taxonomy of your own, give data.path.",
    )
    if str(path) not in nltk.data.path:
        nltk.data.path.append(str(path))  # NLTK reads only below the folders listed there
    return _BareWordNet(str(path))


def hypernyms(synset: Any) -> list[Any]:
    return synset.hypernyms() + synset.instance_hypernyms()


def with_glosses(subtree: str) -> Graph:
    """A synset (`food` means `food.n.01`) and all below it, each with its gloss and labelled by its first word."""
    reader, name = open_wordnet(), subtree if subtree.count(".") >= 2 else f"{subtree}.n.01"
    try:
        top = reader.synset(name)
    except (WordNetError, ValueError, LookupError):
        raise UserError(f"data.subtree: WordNet has no {name!r}. Write it as in mammal, or travel.v.01.") from None
    synsets = sorted({top, *top.closure(lambda synset: synset.hyponyms() + synset.instance_hyponyms())})
    numbers = {synset: number for number, synset in enumerate(synsets)}
    edges = [(numbers[one], numbers[up]) for one in synsets if one != top for up in hypernyms(one) if up in numbers]
    require(edges, f"data.subtree: there is no hierarchy below {name!r}. Try a broader word or sense.")
    return Graph(
        [synset.name() for synset in synsets],
        distinct(np.array(edges, np.int32)),
        labels={synset.name(): synset.lemma_names()[0].replace("_", " ") for synset in synsets},
        definitions={synset.name(): synset.definition() for synset in synsets},
    )
