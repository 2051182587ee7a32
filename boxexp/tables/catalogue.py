"""Finding and reading the yamls that declare tables."""

import re
from pathlib import Path
from typing import Any

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from boxexp.config.composition import CONFIGS
from boxexp.errors import UserError, gist, require, suggestion
from boxexp.tables.declared import Table
from boxexp.tables.published import published_row

# In the order of the report: the papers', then ours.
TABLES = (
    "box-figure3", "box-table5", "box-table6", "uhcone-table1", "uhcone-figure2", "uhcone-table2",
    "records", "reconstruction", "ablation", "uhcone-study", "uhcone-closure", "placement",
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


def tuned_file(path: Path) -> Path:
    """Holds the rules that tuning chose for the table in `path`."""
    return path.parent / "tuned" / path.name


def read_table(path: Path, tuned: bool = True) -> Table:
    try:
        content: Any = yaml.safe_load(path.read_bytes())
        require(isinstance(content, dict), "it must hold keys such as title, metric and rows.")
        if tuned and tuned_file(path).is_file():
            content["rules"] = [*content.get("rules", []), *yaml.safe_load(tuned_file(path).read_bytes())]
        schema = OmegaConf.structured(Table)
        if isinstance(content.get("columns"), dict):  # in place of the default, and a name may look like a number
            schema.columns, content["columns"] = {}, {str(name): words for name, words in content["columns"].items()}
        table: Any = OmegaConf.to_object(OmegaConf.merge(schema, content))
        table.check()
    except (yaml.YAMLError, OSError, UserError, TypeError) as error:
        raise UserError(f"{path}: {gist(error)}") from error
    except OmegaConfBaseException as error:
        raise UserError(f"{path}: {error.full_key}: {str(error).splitlines()[0]}") from error
    return table


def read_tables(names: list[str]) -> dict[str, Table]:
    """All the built-in ones, if none is named."""
    paths = [table_file(name) for name in dict.fromkeys(names or TABLES)]
    tables = {re.sub(r"[^A-Za-z0-9_-]", "-", path.stem): read_table(path) for path in paths}
    require(
        len(tables) == len(paths) and "report" not in tables, "Each table needs a name of its own, and not 'report'."
    )
    return tables
