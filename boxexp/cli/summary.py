"""What a finished run prints."""

from pathlib import Path

from boxexp.metrics.metric import FRACTION, Scale
from boxexp.runs.folder import Result
from boxexp.tables.published import published_beside


def _label(name: str, scale: Scale) -> str:
    unit = "" if scale.unit == FRACTION else f"in {scale.unit or 'plain numbers'}"
    return f"{name} ({notes})" if (notes := ", ".join(filter(None, [unit, scale.note]))) else name


def _print_training(result: Result, folder: Path) -> None:
    config, figure = result["config"], published_beside(result)
    print(f"\n{result['experiment']} at dim {config['dim']}, seed {config['seed']}, {result['protocol']} protocol")
    for line in result.get("summary", filter(None, [result["data"].get("caveat")])):
        print(line)
    for warning in result["warnings"]:
        print(f"Warning: {warning}")

    scales = {name: Scale.of(result, name) for name in result["metrics"] if name != "train/loss"}
    labels = {name: _label(name, scale) for name, scale in scales.items()}
    width = max([32, *(len(label) + 1 for label in labels.values())])
    title = "percent" if all(scale.unit == FRACTION for scale in scales.values()) else "percent, unless marked"
    print(f"\n  {title:<{width}}measured{'  published' if figure else ''}")
    for name, scale in scales.items():
        value = format(scale.shown(result["metrics"][name]), "8.1f" if scale.unit == FRACTION else "8.4g")
        beside = f"{figure:11g}" if figure and name == config["published"]["metric"] else ""
        print(f"  {labels[name]:<{width}}{value}{beside}")

    print(f"\nPublished: {config['published']['source']}." if figure else "")
    if "best_epoch" in result:
        epochs = f"epoch {result['best_epoch']} of {result.get('epochs', config['trainer']['max_epochs'])}"
        trained = f"Trained in {result['seconds']['train']:.1f} s on the {result['engine']} engine"
        print(f"{trained}; kept {epochs}, chosen on {result.get('chosen_on')}.")
    print(f"Run folder: {folder}")


def _print_embedding(result: Result, folder: Path) -> None:
    nodes, wrong, metrics = result["data"]["nodes"], result["wrong_pairs"], result["metrics"]
    verdict = "Not exact" if wrong else "Exact"
    print(f"{verdict} at dim {result['config']['dim']}: {wrong:,} wrong of {nodes * (nodes - 1):,} ordered pairs.")
    print(f"Precision {metrics['test/all_pairs_precision']:.8g}, recall {metrics['test/all_pairs_recall']:.8g}.")
    print(f"{nodes:,} nodes in {result['seconds']['train']:.1f} s. The boxes are built, not learned.")
    print(f"Run folder: {folder}")


def print_result(result: Result, folder: Path) -> None:
    (_print_embedding if "wrong_pairs" in result else _print_training)(result, folder)
