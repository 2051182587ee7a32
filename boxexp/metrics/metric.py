"""The contract of a metric, and what a result records so that its figures can be read."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from boxexp.errors import require

FRACTION = "fraction"  # the one unit that is converted for display: it is shown in percent


def require_numbers(*scores: Any) -> None:
    """NaN compares as false with everything, which would pass for a ranking."""
    require(
        not any(np.isnan(some).any() for some in scores), "Some scores are NaN, so no metric of them has a meaning."
    )


@dataclass(frozen=True)
class Predictions:
    """The scores of the validation or test pairs. A task may add fields of its own."""

    positives: np.ndarray  # of the pairs that hold
    negatives: np.ndarray
    threshold: float  # chosen on the validation pairs; a pair holds if it scores at least this

    def __post_init__(self) -> None:
        require_numbers(self.positives, self.negatives, self.threshold)

    def group(self, number: int, groups: int) -> Self:
        """One of that many disjoint parts. A metric's spread over them gives the interval of a comparison."""
        positives, negatives = (np.array_split(scores, groups)[number] for scores in (self.positives, self.negatives))
        return replace(self, positives=positives, negatives=negatives)


class Metric(ABC):
    """The base class of metrics. A subclass sets `unit` and `higher_is_better`, and is called with `Predictions`."""

    unit: str  # "fraction", another word such as "nats", or "" for a plain number
    higher_is_better: bool
    costly = False  # if so, it is measured during training only while something monitors it

    @abstractmethod
    def __call__(self, predictions: Any) -> float:
        """Its value, from the task's `Predictions`."""

    def note(self, predictions: Any) -> str:
        """A word to print beside its name, such as "sampled"."""
        return ""


class MetricInfo(NamedTuple):
    unit: str = ""
    higher_is_better: bool = True
    headline: bool = False  # does it get a column in a sweep's table?
    note: str = ""

    @classmethod
    def of(cls, result: dict[str, Any], metric: str) -> "MetricInfo":
        if "scales" not in result:  # of `embed` or of release 0.1, which have only fractions
            return cls(FRACTION)
        return cls(**result["scales"].get(metric, {}))

    @property
    def sign(self) -> int:
        """Multiplied by this, a better value is a larger one."""
        return 1 if self.higher_is_better else -1

    @property
    def shown_unit(self) -> str:
        return "percent" if self.unit == FRACTION else self.unit

    def shown(self, value: float) -> float:
        return 100 * value if self.unit == FRACTION else value

    def in_words(self, value: float) -> str:
        return f"{value:.2%}" if self.unit == FRACTION else f"{value:.4g} {self.unit}".strip()


def signed_score(result: dict[str, Any]) -> float:
    """The monitored metric of a finished run, signed so that higher is better."""
    return MetricInfo.of(result, result["chosen_on"]).sign * result["metrics"][result["chosen_on"]]


def monitored_in_words(result: dict[str, Any]) -> str:
    name = result["chosen_on"]
    return f"{name} of {MetricInfo.of(result, name).in_words(result['metrics'][name])}"
