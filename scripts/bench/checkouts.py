"""Running the command of this checkout, and that of an earlier commit."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]


def add_commit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--commit", default="4cbded8", help="to compare with (default: %(default)s)")


def checkouts(commit: str, scratch: Path) -> dict[str, Path]:
    earlier = scratch / "earlier"
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, earlier], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=earlier, check=True)
    return {"earlier": earlier, "now": ROOT}


def boxexp_in(source: Path, *arguments: str) -> tuple[subprocess.CompletedProcess, float, float]:
    """The finished command, with the times of its imports on stderr; its seconds; and its seconds of CPU time."""
    command = [sys.executable, "-X", "importtime", "-m", "boxexp", *arguments]
    before, started = os.times(), time.perf_counter()
    environment = os.environ | {"PYTHONPATH": str(source)}
    done = subprocess.run(command, cwd=source, env=environment, check=True, capture_output=True, text=True)
    seconds, after = time.perf_counter() - started, os.times()
    return done, seconds, after.children_user + after.children_system - before.children_user - before.children_system
