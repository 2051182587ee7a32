import argparse
import subprocess
import sys

from scripts import bench

BENCHMARKS = (
    "boxes", "points", "scale", "exact", "episodes", "readers", "ranks", "engines", "page", "placement", "diff",
    "classify", "release",
)  # fmt: skip

parser = argparse.ArgumentParser(prog="python -m scripts.bench", description=bench.__doc__)
parser.add_argument("name", nargs="?", choices=BENCHMARKS)
parser.add_argument("options", nargs=argparse.REMAINDER, help="for that benchmark; try --help")
asked = parser.parse_args()
for name in [asked.name] if asked.name else BENCHMARKS:
    print(f"\n== {name} ==", flush=True)
    if status := subprocess.call([sys.executable, "-m", f"scripts.bench.{name}", *asked.options]):
        sys.exit(status)
