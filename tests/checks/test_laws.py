"""Every component that has a yaml keeps the laws of its kind, and the laws can tell one that does not."""

import re

import pytest

from boxexp.checks import GROUPS
from boxexp.config.composition import options

CHOICES = [f"{group}={name}" for group in GROUPS for name in options(group) if name != "none"]
FLAWED = """
import torch
from boxexp.arrays import namespace
from boxexp.box import SoftVolume
from boxexp.encoders import ShallowEncoder
from boxexp.geometries import Euclidean, Geometry
from boxexp.objectives import Link

def shrinking(box): return -SoftVolume()(box)
def naive(box): return namespace(box.z).log(box.sides).sum(-1)
def torch_only(box): return torch.nn.functional.softplus(box.sides).sum(-1)
def centred(box): return 9 * SoftVolume()(box) - SoftVolume()(box).mean()
def union(a, b): return a

class Forgetful:
    def __init__(self, scale=2.0): self._scale = scale
    def __call__(self, box): return self._scale * SoftVolume()(box)

class Mixing(ShallowEncoder):
    def forward(self, nodes): return (x := super().forward(nodes)) - x.mean(0)

class Plane(Euclidean):
    def __init__(self): super().__init__(2)

class OneWay(Plane):
    def __call__(self, vectors): return 2 * vectors

class Outside(Plane):
    def inside(self, parents, rng): return parents / 2

class NumPyOnly(Plane):
    def energy(self, child, parent): return namespace(child).maximum(child - parent, 0).sum(-1)

class Steep(Plane):
    def energy(self, child, parent): return ((child - parent) ** 2).sum(-1) ** 0.5

class Unfinished(Geometry):
    def __call__(self, vectors): return vectors

class Rooted(Link):
    def forward(self, pairs): return (pairs.child - pairs.parent).square().sum(-1).sqrt().mean()
"""


@pytest.fixture
def check_flawed(boxexp_says, tmp_path, monkeypatch):
    def check(group, name):
        (tmp_path / "flawed.py").write_text(FLAWED)
        (tmp_path / group).mkdir()
        (tmp_path / group / "mine.yaml").write_text(f"_target_: flawed.{name}\n_partial_: {name.islower()}\n")
        monkeypatch.syspath_prepend(tmp_path)
        return boxexp_says("check", f"{group}=mine", "--config-dir", tmp_path)

    return check


@pytest.mark.parametrize("choice", CHOICES)
@pytest.mark.slow
def test_built_in_components(boxexp_says, request, choice):
    small = [f"encoder.name={request.getfixturevalue('tiny_transformer')}"] if "roberta" in choice else []
    said = boxexp_says("check", choice, *small)
    assert said.error is None, said.out
    assert said.out.count("ok ") >= 3


@pytest.mark.parametrize(
    ("group", "name", "words"),
    [
        ("volume", "shrinking", "grows with every side"),
        ("volume", "naive", "value of this part is infinite for a point"),
        ("volume", "torch_only", "NumPy"),
        ("volume", "centred", "each box by itself"),
        ("volume", "Forgetful", "saved with a run"),
        ("intersection", "union", "commutes"),
        ("geometry", "OneWay", "give those regions again"),
        ("geometry", "Outside", "at least as deep"),
        ("geometry", "NumPyOnly", "an energy"),
        ("geometry", "Steep", "gradient of energy is NaN where the child equals the parent"),
        ("encoder", "Mixing", "rest of the batch"),
        ("objective", "Rooted", "gradient of the loss is NaN where the child equals the parent"),
    ],
)
def test_a_flaw_is_found(check_flawed, group, name, words):
    said = check_flawed(group, name)
    assert "breaks" in said.error
    assert any(words in fault for fault in re.findall("FAILS.*\n.*", said.out))
    assert "UserError" not in said.out


def test_the_methods_that_a_class_lacks_are_named(check_flawed):
    assert "Define these: depth, invert." in check_flawed("geometry", "Unfinished").error


def test_it_says_that_only_the_first_component_is_checked(boxexp_says):
    assert "To check objective=margin, name it first" in boxexp_says("check", "geometry=disk", "objective=margin").err


def test_a_users_file_with_a_built_in_name_is_not_ignored_in_silence(boxexp_says, tmp_path):
    (tmp_path / "volume").mkdir()
    (tmp_path / "volume" / "soft.yaml").write_text("_target_: mine.Soft\n")
    for command in (["check", "volume=soft"], ["train", "experiment=wordnet_box", f"hydra.run.dir={tmp_path / 'run'}"]):
        assert "has the name of a built-in file" in boxexp_says(*command, "--config-dir", tmp_path).error
    assert "not for logger" in boxexp_says("check", "logger=wandb").error
