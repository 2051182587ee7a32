"""Rebuilds the noun hypernym graph that ships in the package, from WordNet 3.0 through NLTK.

python scripts/build_wordnet.py FOLDER

FOLDER holds WordNet's database files; Debian's `wordnet-base` puts them in /usr/share/wordnet.
"""

import argparse
import lzma

from boxexp.hierarchy.wordnet import NOUNS
from boxexp.hierarchy.wordnet_corpus import hypernyms, open_wordnet
from boxexp.io.writing import atomic


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    synsets = list(open_wordnet(parser.parse_args().folder).all_synsets("n"))
    number = {synset: i for i, synset in enumerate(synsets)}
    lines = []
    for i, synset in enumerate(synsets):
        parents = sorted({number[parent] for parent in hypernyms(synset)})
        lines.append(" ".join([synset.name(), *(str(i - parent) for parent in parents)]))
    with atomic(NOUNS) as scratch:
        scratch.write_bytes(lzma.compress("\n".join(lines).encode()))
    print(f"Wrote {len(lines):,} synsets to {NOUNS}")


if __name__ == "__main__":
    main()
