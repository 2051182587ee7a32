"""Measures `boxexp plot` on large and awkward hierarchies, and their pages in Chromium, which must be on PATH.

python -m scripts.bench.page [CASE ...]

A page is open once its first picture is on the screen. A search runs from the text going in to the matches being on
the screen, and the first one also prepares the names. Both are the median of five new tabs.
"""

import argparse
import os
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from boxexp.embeddings.exact_run import nested_model
from boxexp.hierarchy import wordnet
from boxexp.hierarchy.exact import exact_boxes
from scripts.bench.exact import chain, generated
from scripts.bench.scale import command

# Each has a hierarchy, and a label to search for.
CASES = {
    "wordnet": (wordnet.nouns, "poodle"),
    "chain": (lambda: chain(5_000), "2500"),
    "million-tree": (lambda: generated(1_000_000, 0, np.random.default_rng(0)), "654321"),
}
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def embed(case: str, run: Path) -> tuple[int, str]:
    """How many nodes there are, and the name of a leaf."""
    graph = CASES[case][0]()
    nested_model(graph, exact_boxes(graph)).save(run)
    return len(graph), graph.names[-1]


def browse(browser: Browser, file: Path, label: str) -> tuple[float, float]:
    """The seconds to open the page, and to search it."""
    page = browser.new_page(offline=True)
    page.goto(file.as_uri())
    opened, started = page.evaluate(PAINTED) / 1000, time.perf_counter()
    page.fill("#search", label)
    page.evaluate(PAINTED)
    searched = time.perf_counter() - started
    page.press("#search", "Enter")
    if (found := page.text_content("#chosen")) != label:
        raise SystemExit(f"The search for {label} found {found}.")
    page.close()
    return opened, searched


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    cases = parser.parse_args().cases or CASES
    with TemporaryDirectory() as scratch:
        for case in cases:
            label, run, file = CASES[case][1], Path(scratch, case), Path(scratch, f"{case}.html")
            with ProcessPoolExecutor(1) as pool:  # or the commands would inherit its peak memory
                nodes, leaf = pool.submit(embed, case, run).result()
            command("plot", str(run), "--under", leaf)  # compiles the kernels
            picture, page = command("plot", str(run)), command("plot", str(run), "--out", str(file))
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
                opened, searched = np.median([browse(browser, file, label) for _ in range(5)], axis=0)
            print(
                f"{case}, {nodes:,} nodes: picture {picture[0]:.1f} s, {picture[1]:.1f} GB; "
                f"page {page[0]:.1f} s, {page[1]:.1f} GB. The page is {file.stat().st_size / 1e6:.1f} MB, "
                f"opens in {opened:.2f} s, and is first searched in {searched:.2f} s. Load {os.getloadavg()[0]:.1f}.",
                flush=True,
            )


if __name__ == "__main__":
    main()
