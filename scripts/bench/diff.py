"""Measures `boxexp diff` of two large trees against reading one of them.

python -m scripts.bench.diff [--rows N]

In the second tree one node in a thousand is renamed, one is moved and one is added. Seconds are the CPU time of a new
process, with its start.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

READ = "import sys; from boxexp.hierarchy.readers import read_graph; read_graph(sys.argv[1])"
DIFF = "import sys; from boxexp.cli.main import main; main(['diff', *sys.argv[1:]]); assert 'torch' not in sys.modules"


def lines(layout: str, rows: int, changed: bool) -> Iterator[str]:
    paths = {0: "n0"}
    yield "id,name,parent_id\n0,n0,\n" if layout == "table" else "n0\n"
    for node in range(1, rows + (rows // 1000 if changed else 0)):
        label = f"m{node}" if changed and node % 1000 == 500 else f"n{node}"
        parent = (node - 1) // 8 - (1 if changed and node % 1000 == 999 else 0)
        paths[node] = f"{paths[parent]} > {label}"
        yield f"{node},{label},{parent}\n" if layout == "table" else f"{paths[node]}\n"


def seconds(code: str, *files: Path) -> tuple[float, str]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.run([sys.executable, "-c", code, *files], check=True, capture_output=True, text=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, printed.partition("\n")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    for layout in "table", "paths":
        with tempfile.TemporaryDirectory() as folder:
            old, new = Path(folder, "old.txt"), Path(folder, "new.txt")
            for path in old, new:
                path.write_text("".join(lines(layout, rows, changed=path == new)))
            (reading, _), (comparing, summary) = seconds(READ, old), seconds(DIFF, old, new)
        print(f"{layout}: reading {reading:.1f} s, diff {comparing:.1f} s, {comparing / reading:.2f}x ({summary})")


if __name__ == "__main__":
    main()
