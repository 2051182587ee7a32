"""What a finished run prints."""

from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

Result = dict[str, Any]


def _setting(config: dict[str, Any], key: str) -> Any:
    return reduce(
        lambda node, name: node.get(name) if isinstance(node, dict) else None, key.split("."), config
    )


def published_figures(config: dict[str, Any]) -> list[tuple[str, float, str]]:
    """(metric, figure, source) for each published figure that was measured on this run's kind of data."""
    table = config.get("published")
    if not table or any(_setting(config, key) != value for key, value in table["when"].items()):
        return []
    wanted = [_setting(config, key) for key in table["by"]]
    return [
        (table["metric"], figure, f"{model}; {table['source']}")
        for *keys, figure, model in table["rows"]
        if keys == wanted
    ]


def _short(folder: Path) -> Path:
    with suppress(ValueError):
        return folder.relative_to(Path.cwd())
    return folder


def print_summary(result: Result, folder: Path) -> None:
    config, data, published = result["config"], result["data"], published_figures(result["config"])
    table = Table("metric", "measured", *(["published"] if published else []), box=box.SIMPLE_HEAD)
    table.columns[1].justify = "right"
    for metric, value in result["metrics"].items():
        if metric != "train/loss":
            name = f"{metric} (sampled)" if "all_pairs" in metric and data["all_pairs_sampled"] else metric
            beside = [f"{100 * figure:.4g}  {source}" for key, figure, source in published if key == metric]
            table.add_row(name, f"{100 * value:.1f}", *(["\n".join(beside)] if published else []))

    ours = (
        " Levels from degree are boxexp's addition, not the paper's."
        if _setting(config, "objective.level") == "degree"
        else ""
    )
    print(
        f"{result['experiment']} at dim {config['dim']}, seed {config['seed']}, {result['protocol']} protocol.{ours}"
    )
    print(f"{data['nodes']:,} nodes, {data['train']:,} training edges; split {data['split']}.")
    Console(markup=False, highlight=False, width=max(Console().width, 100)).print(table)
    epochs = f"epoch {result['best_epoch']} of {config['trainer']['max_epochs']}"
    print(f"Trained in {result['seconds']['train']:.1f} s on the {result['engine']} engine; kept {epochs}.")
    print(f"Run folder: {_short(folder)}")


def print_embedding(result: Result, folder: Path) -> None:
    nodes, wrong, metrics = result["data"]["nodes"], result["wrong_pairs"], result["metrics"]
    verdict = "Not exact" if wrong else "Exact"
    print(
        f"{verdict} at dim {result['config']['dim']}: {wrong:,} wrong of {nodes * (nodes - 1):,} ordered pairs."
    )
    print(
        f"Precision {metrics['test/all_pairs_precision']:.8g}, recall {metrics['test/all_pairs_recall']:.8g}."
    )
    print(
        f"{nodes:,} nodes in {result['seconds']['train']:.1f} s; structure-aware, so not comparable with learned models."
    )
    print(f"Run folder: {folder}")
