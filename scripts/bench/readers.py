"""Measures how reading grows with the rows of a file, in each layout.

python -m scripts.bench.readers [CASE ...] [--rows N]

Each file is a tree in which a node has up to eight children. It is read in a new process, at a tenth of the
rows and at all of them. Seconds are CPU time and leave out the closure; memory is the peak of the process.
"""

import argparse
import gzip
import json
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from boxexp.hierarchy.readers import ReaderOptions, read_graph

DEPTH = 7  # enough for two million nodes


def codes(rows: int) -> Iterator[str]:
    """Each node as the digits that lead to it, in the order of an outline."""
    waiting = list("87654321")
    for _ in range(rows):
        yield (code := waiting.pop())
        waiting += [code + digit for digit in "87654321" if len(code) < DEPTH]


def steps(code: str) -> list[str]:
    return [f"n{code[:length]}" for length in range(1, len(code) + 1)]


def record(code: str) -> str:
    children = [code + digit for digit in "12345678" if len(code) < DEPTH]
    return json.dumps({"id": code, "name": f"n{code}", "child_ids": children})


# A header, the line of a node, and the flags.
CASES: dict[str, tuple[str, Callable[[str], str], dict[str, str]]] = {
    "levels": (",".join(f"Level {n + 1}" for n in range(DEPTH)), lambda code: ",".join(steps(code)), {}),
    "codes": ("code,title", lambda code: f"{code},n{code}", {"code": "code"}),
    "id-path": ("", lambda code: f"k{code} : {' > '.join(steps(code))}", {}),
    "lineages": ("", lambda code: f"k{code}\t{';'.join(steps(code))}", {}),
    "triples": ("", lambda code: f"n{code}\tis_a\tn{code[:-1]}", {"relation": "is_a"}),
    "parents": ("id,parent", lambda code: f"n{code},n{code[:-1]}|n", {"parent_separator": "|", "no_parent": "n"}),
    "outline": ("", lambda code: f"{'  ' * len(code)}- n{code}", {"format": "outline"}),
    "darwin-core": (
        "taxonID,parentNameUsageID,acceptedNameUsageID,scientificName",
        lambda code: f"{code},{code[:-1]},{code},n{code}",
        {},
    ),
    "json": ("", record, {}),
    "edges": ("id,name,parent_id", lambda code: f"{code},n{code},{code[:-1]}", {}),
    "float-ids": ("id,parent_id", lambda code: f"{code},{code[:-1]}.0" if code[1:] else f"{code},NULL", {}),
    "synonyms": ("id,synonyms,parent_id", lambda code: f"{code},a{code}|b{code},{code[:-1]}", {}),
    "padded": ("code,title", lambda code: f"{code:0<{DEPTH}},n{code}", {"code": "code"}),
    "gzip": ("child,parent", lambda code: f"n{code},n{code[:-1]}", {}),
}


def measure(path: Path, flags: dict[str, str]) -> tuple[float, float]:
    import scipy.sparse.csgraph  # noqa: F401 (its import would flatter the ratio)

    started = time.process_time()
    read_graph(path, ReaderOptions(**flags))
    return time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def run(case: str, rows: int) -> tuple[float, float]:
    header, line, flags = CASES[case]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, case)
        with (gzip.open if case == "gzip" else open)(path, "wt") as file:
            file.write(f"{header}\n")
            file.writelines(f"{line(code)}\n" for code in codes(rows))
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            return pool.submit(measure, path, flags).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--rows", type=int, default=1_000_000, help="at most two million")
    asked = parser.parse_args()
    print(f"{'':12}{asked.rows // 10:>13,} rows{asked.rows:>13,} rows   time  memory")
    for case in asked.cases or CASES:
        small, large = run(case, asked.rows // 10), run(case, asked.rows)
        sizes = "".join(f"{seconds:8.1f} s{memory:5.2f} GB" for seconds, memory in (small, large))
        print(f"{case:12}{sizes}{large[0] / small[0]:6.1f}x{large[1] / small[1]:7.1f}x", flush=True)


if __name__ == "__main__":
    main()
