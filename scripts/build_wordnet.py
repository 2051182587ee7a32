"""Rebuilds the noun hypernym graph that ships in the package, from WordNet 3.0 through NLTK.

python scripts/build_wordnet.py FOLDER

FOLDER holds WordNet's database files; Debian's `wordnet-base` puts them in /usr/share/wordnet.
"""

import argparse
import io
import lzma
from pathlib import Path

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader

from boxexp.hierarchy.wordnet import NOUNS
from boxexp.io.writing import atomic

LEXICOGRAPHER_FILES = 45


class BareWordNet(WordNetCorpusReader):
    """Reads the database files alone, without the tables that NLTK's own download adds."""

    def map_wn(self, version="wordnet"):
        return None

    def open(self, file):
        if file == "lexnames":  # the names of the topics play no part in the graph
            return io.StringIO("".join(f"{i} topic{i} 1\n" for i in range(LEXICOGRAPHER_FILES)))
        return super().open(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = str(parser.parse_args().folder.resolve())
    nltk.data.path.append(folder)
    synsets = list(BareWordNet(folder, None).all_synsets("n"))
    number = {synset: i for i, synset in enumerate(synsets)}
    lines = []
    for i, synset in enumerate(synsets):
        parents = sorted({number[parent] for parent in synset.hypernyms() + synset.instance_hypernyms()})
        lines.append(" ".join([synset.name(), *(str(i - parent) for parent in parents)]))
    with atomic(NOUNS) as scratch:
        scratch.write_bytes(lzma.compress("\n".join(lines).encode()))
    print(f"Wrote {len(lines):,} synsets to {NOUNS}")


if __name__ == "__main__":
    main()
