"""The jobs of a sweep, grouped over their seeds."""

import math
from dataclasses import dataclass, field
from statistics import mean

from boxexp.config.settings import key_of
from boxexp.metrics.metric import MetricInfo, signed_score
from boxexp.runs.folder import Result
from boxexp.tables.same_task import mismatch_among


@dataclass
class Group:
    settings: dict[str, str]  # its overrides, but for the seed
    runs: list[Result] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    @property
    def mean_score(self) -> float:
        """The seeds that survived would flatter a setting that failed at others."""
        return -math.inf if self.failures else mean(map(signed_score, self.runs))

    def values(self, metric: str) -> list[float]:
        """As they are shown: a fraction is in percent."""
        return [
            MetricInfo.of(run, metric).shown(run["metrics"][metric]) for run in self.runs if metric in run["metrics"]
        ]

    def setting(self, key: str) -> str:
        return self.settings.get(key, "").strip("'")

    def number(self, key: str) -> float | None:
        """The setting, if it is one."""
        try:
            return value if math.isfinite(value := float(self.setting(key))) else None
        except ValueError:
            return None

    @property
    def parameters(self) -> int | None:
        return self.runs[0].get("parameters_per_node") if self.runs else None


class Groups:
    def __init__(self, jobs: list[tuple[list[str], Result | str]]) -> None:
        """A job is its overrides, with its result or the reason why it failed."""
        groups: dict[frozenset[tuple[str, str]], Group] = {}
        for overrides, outcome in jobs:
            settings = {key_of(override): override.partition("=")[2] for override in overrides}
            settings.pop("seed", None)
            group = groups.setdefault(frozenset(settings.items()), Group(settings))
            if isinstance(outcome, str):
                group.failures.append(outcome)
            else:
                group.runs.append(outcome)
        self.groups = list(groups.values())
        self.runs = [run for group in self.groups for run in group.runs]
        self.mismatch = mismatch_among(group.runs for group in self.groups)
        keys = list(dict.fromkeys(key for group in self.groups for key in group.settings))
        self.keys = [key for key in keys if len({group.settings.get(key) for group in self.groups}) > 1] or keys[:1]
        self.scales = {name: MetricInfo.of(run, name) for run in self.runs for name in run["metrics"]}
        headline = {name: None for run in self.runs for name in run["metrics"] if MetricInfo.of(run, name).headline}
        self.metrics = sorted(headline, key=lambda name: (name.startswith("test/"), name.startswith("val/")))
