"""What a finished run prints."""

from contextlib import suppress
from pathlib import Path
from typing import Any

Result = dict[str, Any]


def _setting(config: Any, key: str) -> Any:
    for name in key.split("."):
        config = config.get(name) if isinstance(config, dict) else None
    return config


def published_figure(config: dict[str, Any]) -> float | None:
    """The cell of the experiment's published table that this run stands for, in percent, if there is one."""
    table = config.get("published")
    if not table or any(_setting(config, key) != value for key, value in table["when"].items()):
        return None
    row, column = ([_setting(config, key) for key in table[axis]] for axis in ("rows_by", "columns_by"))
    for *keys, figures in table["rows"]:
        if keys == row and column in table["columns"]:
            return figures[table["columns"].index(column)]
    return None


def _short(folder: Path) -> Path:
    with suppress(ValueError):
        return folder.relative_to(Path.cwd())
    return folder


def _graph_in_words(data: dict[str, Any]) -> str:
    return f"Nodes: {data['nodes']:,}. Training edges: {data['train']:,}. Split: {data['split']}."


def _sentences_in_words(result: Result) -> str:
    data, hardware, frozen = (result["data"], result["hardware"], _setting(result["config"], "encoder.frozen_layers"))
    layers = _setting(result["config"], "encoder.layers") or "all the"
    tuned = "" if frozen is None else f", through {layers} layers, {frozen} of them frozen"
    return (
        f"Trained on {data['train']:,} of the {data['available']:,} pairs given; validated on {data.get('val', 0):,}; "
        f"tested on {data.get('test', 0):,}.\nRan on the {hardware['device']} in {hardware['precision']}{tuned}."
    )


def print_summary(result: Result, folder: Path) -> None:
    config, data, figure = result["config"], result["data"], published_figure(result["config"])
    print(f"\n{result['experiment']} at dim {config['dim']}, seed {config['seed']}, {result['protocol']} protocol")
    print(_graph_in_words(data) if "nodes" in data else _sentences_in_words(result))
    if _setting(config, "objective.level") == "degree":
        print("Levels from degree are boxexp's addition, not the paper's method.")

    print(f"\n  {'percent':<32}measured{'  published' if figure else ''}")
    for metric, value in result["metrics"].items():
        sampled = " (sampled)" if "all_pairs" in metric and data["all_pairs_sampled"] else ""
        beside = f"{figure:11g}" if figure and metric == config["published"]["metric"] else ""
        if metric != "train/loss":
            print(f"  {metric + sampled:<32}{100 * value:8.1f}{beside}")

    print(f"\nPublished: {config['published']['source']}." if figure else "")
    epochs = f"epoch {result['best_epoch']} of {config['trainer']['max_epochs']}"
    print(f"Trained in {result['seconds']['train']:.1f} s on the {result['engine']} engine; kept {epochs}.")
    print(f"Run folder: {_short(folder)}")


def print_embedding(result: Result, folder: Path) -> None:
    nodes, wrong, metrics = result["data"]["nodes"], result["wrong_pairs"], result["metrics"]
    verdict = "Not exact" if wrong else "Exact"
    print(f"{verdict} at dim {result['config']['dim']}: {wrong:,} wrong of {nodes * (nodes - 1):,} ordered pairs.")
    print(f"Precision {metrics['test/all_pairs_precision']:.8g}, recall {metrics['test/all_pairs_recall']:.8g}.")
    print(f"{nodes:,} nodes in {result['seconds']['train']:.1f} s; structure-aware, unlike a learned model.")
    print(f"Run folder: {folder}")
