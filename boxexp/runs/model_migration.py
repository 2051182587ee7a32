"""Reading the models of earlier releases. Format 1 named each component by a short kind."""

from typing import Any

import numpy as np

from boxexp.box.tensors import PARAMETERIZATIONS
from boxexp.runs.descriptions import name_of

_MODELS = {
    "names": "boxexp.tasks.graph.GraphModel",
    "sentences": "boxexp.tasks.entailment.model.SentenceModel",
    "images": "boxexp.tasks.fewshot.model.ImageModel",
}
_KINDS = {
    "box": "geometries.Boxes",
    "poincare": "geometries.Poincare",
    "euclidean": "geometries.Euclidean",
    "log_containment": "geometries.LogContainment",
    "cone_slack": "geometries.ConeSlack",
    "fermi_dirac": "geometries.FermiDirac",
    "hard_intersection": "box.HardIntersection",
    "gumbel_intersection": "box.GumbelIntersection",
    "intersection": "box.Intersection",
    "hard_volume": "box.HardVolume",
    "soft_volume": "box.SoftVolume",
    "bessel_volume": "box.BesselApproxVolume",
    "volume": "box.Volume",
    "ball": "hyperbolic.PoincareBall",
    "cones": "hyperbolic.EntailmentCones",
    "lstm": "encoders.LSTMEncoder.rebuild",
    "transformer": "encoders.TransformerEncoder.rebuild",
    "conv4": "encoders.Conv4Encoder",
    "classifier": "objectives.classifier.PairNetwork",
}


def _component(old: Any) -> Any:
    if isinstance(old, list):
        return [_component(item) for item in old]
    if not isinstance(old, dict) or "kind" not in old:
        return old
    if old["kind"] == "foreign":
        given = {"_unknown_arguments_": True} if old.get("arguments") is None else old["arguments"]
        made = {"_target_": old["name"], "_partial_": not old.get("called", True)}
    else:
        given, is_partial = (
            {key: value for key, value in old.items() if key != "kind"},
            old["kind"] in PARAMETERIZATIONS,
        )
        name = name_of(PARAMETERIZATIONS[old["kind"]]) if is_partial else f"boxexp.{_KINDS[old['kind']]}"
        made = {"_target_": name, "_partial_": is_partial}
    return made | {key: _component(value) for key, value in given.items()}


def from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    components = {key: _component(old[key]) for key in ("geometry", "score", "encoder") if key in old}
    return old | components | {"model": _MODELS[old["model"]]}


def with_one_threshold(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A graph's model of format 2 had a threshold for pairs, then a better one with its precision and recall.

    No rule for its parents was chosen. Below this precision, the narrowest candidate alone is usually the better one.
    """
    if len(arrays["threshold"]) == 1:
        return arrays
    _, threshold, precision, recall = arrays["threshold"]
    calibration = [precision, recall, 0.0] if precision < 0.9 else [precision, recall]
    return arrays | {"threshold": np.array([threshold]), "calibration": np.array(calibration)}
