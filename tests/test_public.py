"""What a release promises. A name may be added here, and never removed."""

import importlib
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import boxexp
from boxexp.cli.main import COMMANDS
from boxexp.config.composition import options

BOX = """BesselApproxVolume BoxTensor GumbelIntersection HardIntersection HardIntersectionBoxPooler HardVolume
    L2SideBoxRegularizer MinDeltaBoxTensor SigmoidBoxTensor SoftVolume TanhBoxTensor"""
NAMES = {
    "boxexp": "HierarchicalClassifier build embed load train",
    "boxexp.config": "instantiate",
    "boxexp.geometries": """Boxes ConeSlack Disks Drawing Euclidean FermiDirac Geometry LogContainment Nearness Poincare
        Points Lorentz NegativeEnergy Order TBoxContainment TBoxes in_numpy""",
    "boxexp.metrics": "AUC Accuracy F1 Metric Predictions",
    "boxexp.tasks": "BaseModule NetworkModel SavedModel Task TaskDataModule TaskModule",
    "boxexp.embeddings": "GraphModel",
    "boxexp.tasks.graph": "GraphDataModule GraphModel GraphModule GraphTask",
    "boxexp.tasks.entailment": "EntailmentDataModule EntailmentModule EntailmentTask Roles",
    "boxexp.tasks.fewshot": "Episodes FewShotDataModule FewShotModule FewShotTask",
    "boxexp.tasks.placement": "PlacementDataModule PlacementModule PlacementTask",
    "boxexp.tasks.classification": """BoxHead ClassificationModule ClassificationTask ConstrainedHead FeatureDataModule
        FlatHead Head MaxHead ProductHead SoftmaxHead TextDataModule""",
    "boxexp.training": "EarlyStopping LazyAdam Schedule",
    "boxexp.arrays": "namespace",
    "boxexp.box": f"""{BOX} {" ".join(f"TF{name}" for name in BOX.split())} BoxEmbedding BoxInitializer BoxRegularizer
        BoxLabelLayer Intersection MeanBoxPooler SortedBoxTensor UniformBoxInitializer Volume VolumeBoxRegularizer""",
    "boxexp.hyperbolic": "EntailmentCones GHConeLoss HConeLoss PoincareBall UHConeLoss normalize_levels relation",
    "boxexp.encoders": """Conv4Encoder GraphEncoder ImageEncoder LSTMEncoder NodeEncoder SentenceEncoder ShallowEncoder
        TransformerEncoder FrozenEncoder MLPEncoder""",
    "boxexp.objectives": """Classifier Containment GHCone HCone Items Link Margin Softmax Objective Pairs Prototype
        UHCone CrossEntropy""",
}
READER = """format encoding header child parent path separator cycles undirected
    levels code relation no-parent parent-separator label definition synonyms language sheet"""
FLAGS = {
    "resume": "accelerator data precision trust",
    "reproduce": "budget out data jobs config-dir plan",
    "tune": "budget out data jobs config-dir",
    "embed": f"out dim seed {READER}",
    "inspect": f"json {READER}",
    "query": "pairs parents children siblings common ancestors descendants both nearest top threshold trust",
    "classify": "items column top sure out trust",
    "place": "terms column top out trust",
    "apply": f"out {READER}",
    "audit": "threshold top out trust",
    "diff": f"json {READER}",
    "convert": f"out {READER}",
    "export": "out trust",
    "plot": "out under view curves x metric trust",
    "evaluate": f"truth pairs all json trust {READER}",
    "compare": "",
    "check": "config-dir tensorflow",
}
EXPERIMENTS = """toy_box wordnet_box wordnet_box_best wordnet_hcone wordnet_uhcone wordnet_exact wordnet_reachability
    mnli_lstm mnli_roberta cub_protonet cub_hyperbolic cub_uhcone wordnet_order wordnet_disk wordnet_lorentz
    wordnet_reconstruction wordnet_placement wordnet_uhbox wordnet_text cub_box wordnet_lorentz_refined
    hmc hmc_box categorize"""


@pytest.mark.parametrize("name", NAMES)
def test_python_names(name):
    module = importlib.import_module(name)
    assert sorted(module.__all__) == sorted(NAMES[name].split())
    page = (Path(__file__).parents[1] / "docs" / "api.md").read_text("utf-8")
    for public in (getattr(module, one) for one in module.__all__):
        assert public.__doc__
        assert re.search(rf"^::: boxexp[\w.]*\.{public.__name__}$", page, re.MULTILINE)


def test_commands_have_their_flags_and_an_example(boxexp_says):
    assert set(COMMANDS) == {"train", *FLAGS}
    for command in COMMANDS:
        text = boxexp_says(command, "--help").out
        assert f"examples:\n  boxexp {command} " in text
        if command != "train":
            assert set(re.findall(r"^  --([\w-]+)", text, re.MULTILINE)) == set(FLAGS[command].split())


def test_the_help_of_train_lists_every_choice(boxexp_says):
    assert set(options("experiment")) == set(EXPERIMENTS.split())
    listed = boxexp_says("train", "--help").out.split("\n\n")[2]
    for group, names in re.findall(r"^  (\w+) +(.*(?:\n {4}.*)*)", listed, re.MULTILINE):
        assert sorted(re.findall(r"\w+", names)) == options(group)
    assert "objective" in listed


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("boxexp re", "reproduce resume"),
        ("boxexp query RUN --an", "--ancestors"),
        ("boxexp reproduce box-t", "box-table5 box-table6"),
        ("boxexp plot doc", "docs/"),
        ("boxexp train experiment=wordnet_box volume=s", "volume=soft"),
        ("boxexp train experiment=wordnet_box data.clos", "data.closure_percent="),
    ],
)
def test_completion(boxexp_says, monkeypatch, line, offered):
    monkeypatch.chdir(Path(__file__).parents[1])
    monkeypatch.setenv("COMP_LINE", line)
    assert boxexp_says("-sc", "query=bash").out.strip() == offered


def test_completion_in_bash():
    script = """eval "$(boxexp -sc install=bash)"; read -ra spec <<< "$(complete -p boxexp)"
        COMP_LINE="boxexp que" COMP_POINT=10 COMP_CWORD=1; COMP_WORDS=(boxexp que)
        ${spec[-2]}; echo "${COMPREPLY[@]}" """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, env=os.environ | {"PATH": path})
    assert done.stdout.strip() == "query", done.stderr


def test_modules_share_a_name_only_across_tasks():
    paths = [path for path in Path(boxexp.__file__).parent.rglob("*.py") if path.stem != "__init__"]
    places = {(path.stem, "tasks" if {"tasks", "embeddings"} & {*path.parts[-3:]} else path.parent) for path in paths}
    assert [name for name, count in Counter(name for name, _ in places).items() if count > 1] == []
