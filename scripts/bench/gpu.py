"""Pairs a second on WordNet's nouns, on a GPU and on the CPU's fastest engine. With no GPU it fails."""

import argparse
import sys

import torch

from scripts.bench.engines import measure
from scripts.bench.timing import add_threads

MODELS = "experiment=wordnet_box", "experiment=wordnet_box geometry=tbox", "experiment=wordnet_disk"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_threads(parser)
    asked = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit(f"There is no GPU that torch {torch.__version__} can use, so nothing was tested.")
    print(torch.cuda.get_device_name())
    for words in MODELS:
        for accelerator in ("gpu", "cpu"):
            engine, nanoseconds = min(measure(words, asked.threads, accelerator) for _ in range(2))  # one warms up
            print(f"{words}, {accelerator}, {engine}: {1e9 / nanoseconds:,.0f} pairs a second", flush=True)


if __name__ == "__main__":
    main()
