"""Keys, metrics and lists as a reader would have them."""

import re
from collections.abc import Sequence

from boxexp.runs.folder import Result

_SPELLINGS = {
    "auc": "AUC", "ci95": "95% interval", "cub": "CUB", "dim": "dimension", "f1": "F1", "ghcone": "GHCone",
    "gnn": "GNN", "hcone": "HCone", "hits1": "hits@1", "hits5": "hits@5", "hits10": "hits@10", "lr": "learning rate",
    "lstm": "LSTM", "map": "MAP", "mnli": "MNLI", "mrr": "MRR", "poincare": "Poincaré", "protonet": "ProtoNet",
    "roberta": "RoBERTa", "sgd": "SGD", "train": "training", "uhcone": "UHCone", "val": "validation",
    "wordnet": "WordNet",
}  # fmt: skip
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def in_words(name: str) -> str:
    """A key or a metric: `val/sibling_f1` is "validation sibling F1"."""
    words = dict.fromkeys(filter(None, re.split(r"[+~./_]", name)))  # volume.volume_temperature says it twice
    return " ".join(_SPELLINGS.get(word, word) for word in words)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def label(name: str) -> str:
    return capitalised(in_words(name))


def with_unit(name: str, unit: str) -> str:
    return f"{name}, in {unit}" if unit else name


def count(number: int, noun: str = "") -> str:
    """As in "one seed", "three seeds" and "60 cells"."""
    word = _NUMBERS[number] if number < len(_NUMBERS) else f"{number:,}"
    if not noun:
        return word
    return f"{word} {noun}" if number == 1 else f"{word} {noun}s"


def listed(items: Sequence[str], last: str = "and") -> str:
    comma = "; " if any("," in item for item in items) else ", "
    return f"{comma.join(items[:-1])}{comma if comma == '; ' else ' '}{last} {items[-1]}" if items[1:] else items[0]


def extent(values: Sequence[float], style: str) -> str:
    """As in "1.4 to 2.1", or one number if the ends look the same."""
    return " to ".join(dict.fromkeys(format(end, style) for end in (min(values), max(values))))


def made_by(runs: list[Result]) -> str:
    """Names the code of those runs."""
    sources = [(run["versions"]["boxexp"], run.get("source", {}).get("commit")) for run in runs]
    names = (f"{version} at commit {_short(commit)}" if commit else version for version, commit in sources)
    return f"Made by boxexp {listed([*dict.fromkeys(names)])}." if runs else ""


def _short(commit: str) -> str:
    return f"{commit[:7]} with uncommitted changes" if commit.endswith("-dirty") else commit[:7]
