"""Does UHCone help? Prints the tables of docs/uhcone.md. Run it again to resume.

python -m scripts.uhcone_study [shallow] [gnn] [conditions]

Settings are chosen on the validation pairs of a seed of their own. Figures are test AUC and direction
accuracy on mammals over five other seeds, and differences are paired by seed, with 95% t intervals.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy import stats

from boxexp.config.composition import config_for
from scripts.trials import Journal

BASE = ["experiment=wordnet_uhcone", "threads=1"]
TUNING_SEED, SEEDS = 100, range(5)
METHODS = {
    "Hyperbolic": "objective=link",
    "Euclidean": "objective=link geometry=euclidean",
    "HCone": "objective=hcone",
    "GHCone": "objective=ghcone",
    "UHCone": "objective=uhcone",
    "UHCone, degree (ours)": "objective=uhcone objective.level=degree",
}
USUAL_DECODER = "link.radius=2 link.temperature=1 link.negative_weight=1 optimizer.lr=0.02"
CONDITIONS = {
    "defaults": ("", ""),
    "weight 0.01": ("", "objective.weight=0.01"),
    "weight 0.5": ("", "objective.weight=0.5"),
    "short warm-up": ("schedule.warmup_share=0.1", ""),
    "dim 2": ("dim=2", ""),
    "dim 10": ("dim=10", ""),
    "60% of edges": ("data.train_percent=60", ""),
    "30% of edges": ("data.train_percent=30", ""),
    "usual decoder": (USUAL_DECODER, ""),
}
MEASURES = "test/auc", "test/direction_accuracy"

tuning = Journal(Path("outputs/uhcone-study/tuning.jsonl"), test=False)
testing = Journal(Path("outputs/uhcone-study/testing.jsonl"), test=True)


def tuned(method: str) -> str:
    """Every method gets the same trials: of the negatives, and then of four values of one weight."""

    def merit(overrides: str) -> float:
        metrics = tuning.run([*BASE, *overrides.split(), f"seed={TUNING_SEED}"])
        return metrics["val/auc"] + (metrics["val/direction_accuracy"] if "degree" in method else 0)

    best = max((f"{method} data.negatives={count}" for count in (1, 5, 10)), key=merit)
    if "objective=link" in method:
        return max((best, *(f"{best} link.negative_weight={weight}" for weight in (1, 2, 8))), key=merit)
    tried = config_for([*BASE, *best.split()])["objective"]["weight"]
    others = (f"{best} objective.weight={weight}" for weight in (0.01, 0.1, 0.2, 0.5) if weight != tried)
    return max((best, *others), key=merit)


def measured(overrides: str, metric: str) -> np.ndarray:
    runs = [testing.run([*BASE, *overrides.split(), f"seed={seed}"]) for seed in SEEDS]
    return 100 * np.array([metrics.get(metric, np.nan) for metrics in runs])


def spread(values: np.ndarray) -> str:
    return "" if np.isnan(values).any() else f"{values.mean():.1f} ± {values.std(ddof=1):.1f}"


def paired(overrides: str, baseline: str, metric: str) -> str:
    if overrides == baseline:
        return ""
    gains = measured(overrides, metric) - measured(baseline, metric)
    reach = stats.t.ppf(0.975, len(gains) - 1) * stats.sem(gains)
    text = f"{gains.mean():+.2f} ± {reach:.2f}"
    return f"**{text}**" if abs(gains.mean()) > reach else text


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def compare_methods(encoder: str) -> None:
    header(
        f"`encoder={encoder}`", "AUC", "against hyperbolic", "direction", "against hyperbolic", "cone share", "chosen"
    )
    baseline = tuned(f"encoder={encoder} {METHODS['Hyperbolic']}")
    for name, method in METHODS.items():
        best = tuned(start := f"encoder={encoder} {method}")
        cells = [cell for m in MEASURES for cell in (spread(measured(best, m)), paired(best, baseline, m))]
        row(name, *cells, spread(measured(best, "train/cone_share")), f"`{best.removeprefix(start).strip()}`")
    auc, direction = (spread(measured(baseline, f"test/degree_{m}")) for m in ("auc", "direction_accuracy"))
    row("Degree alone", auc, "", direction, "", "", "")


def compare_conditions() -> None:
    header("condition", "hyperbolic AUC", "UHCone", "degree", "hyperbolic direction", "UHCone", "degree")
    for name, (shared, cone) in CONDITIONS.items():
        baseline = f"{shared} objective=link"
        variants = [f"{shared} {cone} objective.level={level}" for level in ("norm", "degree")]
        cells = [[spread(measured(baseline, m)), *(paired(v, baseline, m) for v in variants)] for m in MEASURES]
        row(name, *cells[0], *cells[1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["shallow", "gnn", "conditions"])
    for part in parser.parse_args().parts:
        compare_conditions() if part == "conditions" else compare_methods(part)
