"""A table as its yaml declares it, and finding and reading that yaml. docs/reproduce.md describes each key."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from boxexp.config.composition import CONFIGS
from boxexp.config.settings import key_of
from boxexp.errors import UserError, first_paragraph, require, suggestion
from boxexp.tables.published import published_row

BUDGETS = ("smoke", "laptop", "paper")


def last_of_each_key(overrides: list[str]) -> list[str]:
    return [*{key_of(word): word for word in overrides}.values()]


@dataclass
class Row:
    """Measured if it has `overrides`; a paired difference if it has `gain`; and otherwise only quoted."""

    name: str
    overrides: list[str] | None = None
    published: list[float | None] = field(default_factory=list)  # in percent, for each column
    metric: str | None = None
    gain: list[str] = field(default_factory=list)  # of one row over another
    relative: bool = False
    block: str = ""  # neighbouring rows of one block are set apart, and the best of them is in bold
    tuned: bool = True  # false for a row that is there to show what untuned settings do


@dataclass
class Rule:
    """Applies to the cells that have all the overrides in `when`, at the budgets listed. Later rules win."""

    when: list[str] = field(default_factory=list)
    row: str | None = None  # if given, it applies to that row alone
    column: str | None = None  # likewise
    budgets: list[str] = field(default_factory=lambda: list(BUDGETS))
    overrides: list[str] = field(default_factory=list)
    seeds: list[int] | None = None
    seconds: float | None = None  # of one run on one core, for the estimate
    note: str | None = None  # marks the cells, and says why they are not comparable with the published ones
    comparable: bool = False  # true if they are so in spite of the note


@dataclass
class Claim:
    says: str
    row: str
    above: list[str] = field(default_factory=list)
    exceeds: float | None = None  # a figure that the row is said to beat
    subject: str | None = None  # what a sentence calls the row


@dataclass
class Step:
    """Of tuning: alternatives, each of overrides with spaces between, for the cells that have all those in `when`."""

    choose: list[str]
    when: list[str] = field(default_factory=list)


class Cell(NamedTuple):
    overrides: tuple[str, ...]
    seeds: tuple[int, ...]
    seconds: float
    notes: dict[str, bool]  # with whether the cell is comparable in spite of each

    @property
    def folder(self) -> str:
        """Cells with the same overrides share their runs, in whichever table they are."""
        values = "-".join(override.partition("=")[2] for override in self.overrides[:6])
        digest = hashlib.sha256("\0".join(sorted(self.overrides)).encode()).hexdigest()[:8]
        return f"runs/{re.sub(r'[^A-Za-z0-9_.]+', '-', values)[:60]}-{digest}"

    def run_folder(self, seed: int) -> str:
        return f"{self.folder}/seed-{seed}"


@dataclass
class Table:
    title: str
    metric: str
    rows: list[Row]
    columns: dict[str, list[str]] = field(default_factory=lambda: {"": []})
    overrides: list[str] = field(default_factory=list)
    seeds: list[int] = field(default_factory=lambda: [0, 1, 2])
    rules: list[Rule] = field(default_factory=list)
    data: str | None = None  # the folder that it needs under --data
    also: list[str] = field(default_factory=list)  # further metrics to show
    digits: int = 1
    source: str | None = None  # of the published figures
    published_on: dict[str, int] = field(default_factory=dict)  # counts of the data behind them
    tolerates: dict[str, str] = field(default_factory=dict)  # harmless caveats of a run's data, and how to word them
    caveat: str | None = None  # said beside the verdict and under the table
    reproduces: bool | None = None  # is it a paper's table? By default, if a measured row has published figures
    protocol: str = ""  # how the figures were made, which is printed as the method
    departures: list[str] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    figure: str | None = None  # curves, or the name of a picture that the first run draws
    tune: list[Step] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.file = Path()  # that it was read from; as a field, it would be a key of the yaml

    @property
    def is_built_in(self) -> bool:
        return self.file.stem in TABLES and self.file.resolve().parent == (CONFIGS / "tables").resolve()

    def check(self) -> None:
        measured = [row.name for row in self.rows if row.overrides is not None]
        require(measured and self.columns, "it needs a column, and a row with overrides.")
        require(len({row.name for row in self.rows}) == len(self.rows), "two rows have the same name.")
        for row in self.rows:
            fits = len(row.published) in (0, len(self.columns))
            require(fits, f"row {row.name!r} needs a published figure, or null, for each column.")
            require(len(row.gain) in (0, 2), f"the gain of row {row.name!r} names two rows.")
        for claim in self.claims:
            require(claim.above or claim.exceeds is not None, f"the claim {claim.says!r} needs rows that it is above.")
        named = [name for claim in self.claims for name in (claim.row, *claim.above)]
        named += [rule.row for rule in self.rules if rule.row is not None]
        for name in named + [name for row in self.rows for name in row.gain]:
            require(name in measured, f"there is no measured row {name!r}.")
        for rule in self.rules:
            require(rule.column in (None, *self.columns), f"there is no column {rule.column!r}.")
        for budget in (budget for rule in self.rules for budget in rule.budgets):
            require(budget in BUDGETS, f"a budget is one of {', '.join(BUDGETS)}, not {budget!r}.")
        require(all(seeds != [] for seeds in (self.seeds, *(rule.seeds for rule in self.rules))), "seeds is empty.")

    def cell(self, row: Row, column: str, budget: str) -> Cell:
        declared = [*self.overrides, *(row.overrides or []), *self.columns[column]]
        rules = [rule for rule in self.rules if budget in rule.budgets and set(rule.when) <= set(declared)]
        rules = [rule for rule in rules if rule.row in (None, row.name) and rule.column in (None, column)]
        overrides = last_of_each_key(declared + [word for rule in rules for word in rule.overrides])
        seeds = [self.seeds, *(rule.seeds for rule in rules if rule.seeds)][-1]
        seconds = [0.0, *(rule.seconds for rule in rules if rule.seconds)][-1]
        notes = {rule.note: rule.comparable for rule in rules if rule.note}
        return Cell(tuple(overrides), tuple(seeds), seconds, notes)

    def cells(self, budget: str) -> dict[tuple[str, str], Cell]:
        """By the names of its row and column."""
        rows = (row for row in self.rows if row.overrides is not None)
        return {(row.name, column): self.cell(row, column, budget) for row in rows for column in self.columns}

    def steps(self, cell: Cell) -> list[list[str]]:
        """The alternatives of each step of tuning that is listed for that cell."""
        return [step.choose for step in self.tune if set(step.when) <= set(cell.overrides)]


# In the order of the report: the papers', then ours.
TABLES = (
    "box-figure3", "box-table5", "box-table6", "uhcone-table1", "uhcone-figure2", "uhcone-table2",
    "records", "reconstruction", "ablation", "uhcone-study", "uhcone-closure", "uhbox", "placement", "hmc",
)  # fmt: skip


def _published(experiment: str, *keys: str) -> list[float] | None:
    """`${published:wordnet_box,volume}` in a table is that row of the experiment's published figures."""
    return published_row(
        yaml.safe_load((CONFIGS / "experiment" / f"{experiment}.yaml").read_bytes())["published"], [*keys]
    )


OmegaConf.register_new_resolver("published", _published, replace=True)


def table_file(name: str) -> Path:
    if name.endswith((".yaml", ".yml")):
        require(Path(name).is_file(), f"There is no file {name}.")
        return Path(name)
    hint = suggestion(name, TABLES) or f" Choose from {', '.join(TABLES)}, or name a .yaml of your own."
    require(name in TABLES, f"There is no table {name!r}.{hint}")
    return CONFIGS / "tables" / f"{name}.yaml"


def read_table(path: Path) -> Table:
    """As it is declared, without the settings that tuning chose."""
    try:
        content: Any = yaml.safe_load(path.read_bytes())
        require(isinstance(content, dict), "it must hold keys such as title, metric and rows.")
        schema = OmegaConf.structured(Table)
        if isinstance(content.get("columns"), dict):  # in place of the default, and a name may look like a number
            schema.columns, content["columns"] = {}, {str(name): words for name, words in content["columns"].items()}
        table: Any = OmegaConf.to_object(OmegaConf.merge(schema, content))
        table.check()
    except (yaml.YAMLError, OSError, UserError, TypeError) as error:
        raise UserError(f"{path}: {first_paragraph(error)}") from error
    except OmegaConfBaseException as error:
        raise UserError(f"{path}: {error.full_key}: {str(error).splitlines()[0]}") from error
    table.file = path
    return table


def read_tables(names: list[str]) -> dict[str, Table]:
    """All the built-in ones, if none is named."""
    paths = [table_file(name) for name in dict.fromkeys(names or TABLES)]
    tables = {re.sub(r"[^A-Za-z0-9_-]", "-", path.stem): read_table(path) for path in paths}
    require(
        len(tables) == len(paths) and "report" not in tables, "Each table needs a name of its own, and not 'report'."
    )
    return tables
