"""Published figures. Each is stated once, under `published` in the yaml of the experiment that it belongs to."""

from typing import Any

from boxexp.runs.folder import Result, predates_0_3


def published_figure(config: dict[str, Any]) -> float | None:
    """The cell of the experiment's published table that this config stands for, in percent, if there is one."""

    def setting(key: str) -> Any:
        node: Any = config
        for name in key.split("."):
            node = node.get(name) if isinstance(node, dict) else None
        return node

    table = config.get("published")
    if not table:
        return None
    for key, wanted in table["when"].items():
        if setting(key) not in (wanted if isinstance(wanted, list) else [wanted]):
            return None
    row, column = ([*map(setting, table[axis])] for axis in ("rows_by", "columns_by"))
    figures = published_row(table, row)
    return figures[table["columns"].index(column)] if figures and column in table["columns"] else None


def published_row(table: dict[str, Any], keys: list[Any]) -> list[float] | None:
    return next((figures for *row, figures in table["rows"] if row == keys), None)


def published_beside(result: Result) -> float | None:
    """That figure, unless the run had other data than the paper, a part of its test, or another protocol."""
    config, data = result["config"], result["data"]
    figure, table = published_figure(config), config.get("published")
    if not figure or predates_0_3(result):  # whose conditions were too loose
        return None
    whole_test = config["trainer"].keys().isdisjoint(["limit_test_batches", "fast_dev_run"])
    same_data = not data.get("own_data") and table.get("data", {}).items() <= data.items()
    return figure if whole_test and same_data and result["protocol"] in table.get("protocols", ["learned"]) else None
