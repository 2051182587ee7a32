"""Measures the statuses that `place` gives, and takes published taxonomies through place, apply and diff.

python -m scripts.study_keeping statuses OUT FILE ...
python -m scripts.study_keeping round-trip OUT FILE ...

statuses: a tenth of each taxonomy's nodes, up to 500, are held out as true terms. Up to 500 defined nodes of each other
file are its strangers. Variants are made of 500 labels. Figures are in percent. FILE may be a benchmark's .terms.

round-trip: 50 leaves are cut from a .tsv, .obo or .rdf file. Each one's first candidate is accepted and applied.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np

import boxexp
from boxexp.hierarchy.graph import Graph
from boxexp.tasks.placement.taxonomy import Taxonomy, leave_out
from scripts.study_audit import read, trained

MOST, LEAVES = 500, 50
SHORT = "data.max_terms=200", "trainer.max_epochs=1"  # no status depends on what training changes


def sample(items: list, count: int = MOST) -> list:
    return [items[at] for at in np.random.default_rng(1).permutation(len(items))[:count]]


def variants(label: str) -> list[str]:
    """In another case, with hyphens for spaces and the reverse, and in the plural if it ends in a singular word."""
    texts = [
        label.upper(),
        label.replace(" ", "-"),
        label.replace("-", " "),
        re.sub(r"(?<=[a-z])-(?=[a-z])", "", label),
    ]
    if re.search(r"\b[a-z]{2,}[a-rt-z]$", label):
        texts.append(re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(x|ch|sh)$", r"\1e", label)) + "s")
    return [text for text in dict.fromkeys(texts) if text != label]


def share(model, terms: list, status: str) -> str:
    """Of distinct names, since a repeat is a duplicate."""
    terms = list({term[0].casefold(): term for term in terms}.values())
    return f"{100 * np.mean([one.status == status for one in model.review(terms, 1)]):.1f}" if terms else "-"


def found_in_taxonomy(model, texts: list[str]) -> str:
    """A term that is only a repeat of an earlier one does not count."""
    names = set(model._taxonomy.graph.names)
    count = sum(one.duplicate_of in names for one in model.review(texts, 1))
    return f"{count} of {len(texts)}"


def statuses(out: Path, files: list[Path]) -> None:
    graphs = {path.stem.split()[0]: read(path) for path in files}
    terms = {name: Taxonomy(graph).terms for name, graph in graphs.items()}
    for name, graph in graphs.items():
        held = sample(np.unique(graph.edges[:, 0]).tolist(), min(len(graph) // 10, MOST))
        edges, _ = leave_out(graph.edges, len(graph), np.array(held))
        rest = nx.DiGraph((graph.names[child], graph.names[parent]) for child, parent in edges)
        model = boxexp.load(trained(graph, rest, out / name, *SHORT))
        true = [terms[name][node] for node in held]
        strangers = {other: sample([t for t in terms[other] if t.definition]) for other in graphs if other != name}
        for title, shown in ("as given", lambda term: term), ("names alone", lambda term: (term.name, "")):
            kept = {status: share(model, [*map(shown, true)], status) for status in ("new", "duplicate", "unrelated")}
            caught = {other: share(model, [*map(shown, some)], "unrelated") for other, some in strangers.items()}
            print(name, title, f"{len(true)} true terms: {kept}", f"strangers unrelated: {caught}", sep="\t")
        spelled = [text for node in sample(list(rest)) for text in variants(graph.labels.get(node, node))]
        synonyms = [text for node in rest for text in graph.synonyms.get(node, ())]
        print(name, "variants", found_in_taxonomy(model, spelled), sep="\t", flush=True)
        if synonyms:
            print(name, "synonyms", found_in_taxonomy(model, synonyms), sep="\t", flush=True)


def cut(path: Path, leaves: set[str], to: Path) -> None:
    if path.suffix == ".rdf":
        import rdflib

        triples = rdflib.Graph().parse(path)
        for leaf in map(rdflib.URIRef, leaves):
            triples.remove((leaf, None, None)).remove((None, None, leaf))
        triples.serialize(to, format="xml")
        return
    is_obo = path.suffix == ".obo"
    parts = re.split(r"(?m)^(?=\[)" if is_obo else r"(?<=\n)", path.read_bytes().decode())
    ids = (re.search(r"(?m)^id: (\S+)" if is_obo else r"^(\S+)", part) for part in parts)
    kept = (part for part, one in zip(parts, ids, strict=True) if not (one and one[1] in leaves))
    to.write_bytes("".join(kept).encode())


def command(*words: object) -> str:
    return subprocess.run(
        [sys.executable, "-m", "boxexp", *map(str, words)], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def round_trip(out: Path, path: Path, graph: Graph) -> None:
    folder = out / path.stem.split()[0]
    folder.mkdir(parents=True, exist_ok=True)
    old, new, again = (folder / f"{name}{path.suffix}" for name in ("old", "new", "again"))
    leaves = [graph.names[node] for node in sample(np.setdiff1d(*graph.edges.T).tolist(), LEAVES)]
    cut(path, set(leaves), old)
    with (folder / "terms.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ((graph.labels[leaf], graph.definitions.get(leaf)) for leaf in leaves)
        csv.writer(file).writerows([("name", "definition"), *rows])
    if not (folder / "run/result.json").exists():
        boxexp.train("experiment=wordnet_placement", f"data.path={old}", "threads=1", out=folder / "run")
    command("place", folder / "run", "--terms", folder / "terms.csv", "--out", review := folder / "review.xlsx")

    import openpyxl

    book = openpyxl.load_workbook(review)
    for row in book.active.iter_rows(min_row=2):
        row[7].value = "accept" if row[2].value == 1 else None
    book.save(review)
    command("apply", old, review, "--out", new)
    command("apply", new, review, "--out", again)
    changes = {kind: len(entries) for kind, entries in json.loads(command("diff", old, new, "--json")).items()}
    lines = iter(new.read_bytes().splitlines())
    is_whole = all(line in lines for line in old.read_bytes().splitlines())
    is_stable = new.read_bytes() == again.read_bytes()
    print(path.name, changes, f"every old line, in order: {is_whole}", f"same after twice: {is_stable}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("study", choices=["statuses", "round-trip"])
    parser.add_argument("out", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    args = parser.parse_args()
    if args.study == "statuses":
        statuses(args.out, args.files)
    for path in args.files if args.study == "round-trip" else ():
        round_trip(args.out, path, read(path))


if __name__ == "__main__":
    main()
