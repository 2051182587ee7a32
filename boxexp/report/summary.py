"""What a finished run prints."""

from contextlib import suppress
from pathlib import Path
from typing import Any

Result = dict[str, Any]

_PRECISIONS = {"32-true": "float32", "16-mixed": "mixed float16", "bf16-mixed": "mixed bfloat16"}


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


def data_in_words(result: Result) -> str:
    data, shape = result["data"], result["config"]["data"]
    if "nodes" in data:
        return f"{data['nodes']:,} nodes and {data['train']:,} training edges; split {data['split']}."
    if "available" in data:
        held = f"validated on {data.get('val', 0):,}; tested on {data.get('test', 0):,}"
        return f"Trained on {data['train']:,} of the {data['available']:,} pairs given; {held}."
    classes = " / ".join(str(data[f"{part}_classes"]) for part in ("train", "val", "test"))
    episodes = f"{result['config']['episodes']['test']:,} {shape['ways']}-way {shape['shots']}-shot test episodes"
    return f"{episodes}; {classes} classes, split {data['split']}."


def _hardware_in_words(result: Result) -> str:
    hardware, encoder = result["hardware"], result["config"]["encoder"]
    frozen, layers = encoder.get("frozen_layers"), encoder.get("layers") or "all the"
    tuned = "" if frozen is None else f", through {layers} layers, {frozen} of them frozen"
    precision = _PRECISIONS.get(hardware["precision"], hardware["precision"])
    return f"Ran on {'the CPU' if hardware['device'] == 'cpu' else 'a GPU'} in {precision}{tuned}."


def _print_training(result: Result, folder: Path) -> None:
    config, data, figure = result["config"], result["data"], published_figure(result["config"])
    if figure and not config["published"].get("data", {}).items() <= data.items():  # a user's own data
        figure = None
    print(f"\n{result['experiment']} at dim {config['dim']}, seed {config['seed']}, {result['protocol']} protocol")
    print(data_in_words(result))
    if "hardware" in result:
        print(_hardware_in_words(result))
    if data.get("caveat"):
        print(data["caveat"])
    if _setting(config, "objective.level") == "degree":
        print("Levels from degree are boxexp's addition, not the paper's method.")

    print(f"\n  {'percent':<32}measured{'  published' if figure else ''}")
    for metric, value in result["metrics"].items():
        sampled = " (sampled)" if "all_pairs" in metric and data["all_pairs_sampled"] else ""
        beside = f"{figure:11g}" if figure and metric == config["published"]["metric"] else ""
        if metric != "train/loss":
            print(f"  {metric + sampled:<32}{100 * value:8.1f}{beside}")

    print(f"\nPublished: {config['published']['source']}." if figure else "")
    if "best_epoch" in result:
        epochs = f"epoch {result['best_epoch']} of {config['trainer']['max_epochs']}"
        print(f"Trained in {result['seconds']['train']:.1f} s on the {result['engine']} engine; kept {epochs}.")
    print(f"Run folder: {_short(folder)}")


def _print_embedding(result: Result, folder: Path) -> None:
    nodes, wrong, metrics = result["data"]["nodes"], result["wrong_pairs"], result["metrics"]
    verdict = "Not exact" if wrong else "Exact"
    print(f"{verdict} at dim {result['config']['dim']}: {wrong:,} wrong of {nodes * (nodes - 1):,} ordered pairs.")
    print(f"Precision {metrics['test/all_pairs_precision']:.8g}, recall {metrics['test/all_pairs_recall']:.8g}.")
    print(f"{nodes:,} nodes in {result['seconds']['train']:.1f} s; structure-aware, unlike a learned model.")
    print(f"Run folder: {folder}")


def print_result(result: Result, folder: Path) -> None:
    (_print_embedding if "wrong_pairs" in result else _print_training)(result, folder)
