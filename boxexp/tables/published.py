"""Published figures. Each is stated once, under `published` in the yaml of the experiment that it belongs to."""

from typing import Any

from boxexp.runs.folder import Result


def published_figure(config: dict[str, Any]) -> float | None:
    """The cell of the experiment's published table that this config stands for, in percent, if there is one."""

    def setting(key: str) -> Any:
        node: Any = config
        for name in key.split("."):
            node = node.get(name) if isinstance(node, dict) else None
        return node

    table = config.get("published")
    if not table or any(setting(key) != value for key, value in table["when"].items()):
        return None
    row, column = ([*map(setting, table[axis])] for axis in ("rows_by", "columns_by"))
    figures = published_row(table, row)
    return figures[table["columns"].index(column)] if figures and column in table["columns"] else None


def published_row(table: dict[str, Any], keys: list[Any]) -> list[float] | None:
    return next((figures for *row, figures in table["rows"] if row == keys), None)


def published_beside(result: Result) -> float | None:
    """That figure, unless the run had other data than the paper, or another protocol."""
    figure, table, data = published_figure(result["config"]), result["config"].get("published"), result["data"]
    if not figure or data.get("own_data") or result["protocol"] not in table.get("protocols", ["learned"]):
        return None
    return figure if table.get("data", {}).items() <= data.items() else None
