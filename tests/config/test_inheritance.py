"""A user's experiment is its parent, with the file's settings as overrides."""

import pytest
import yaml

from boxexp.config.composition import config_for
from boxexp.config.settings import without


@pytest.fixture
def compose(tmp_path):
    """Writes these experiments, and composes the first."""

    def run(experiments, *overrides):
        (tmp_path / "experiment").mkdir(exist_ok=True)
        for name, content in experiments.items():
            (tmp_path / "experiment" / f"{name}.yaml").write_text(f"# @package _global_\n{yaml.safe_dump(content)}")
        return without(config_for([f"experiment={next(iter(experiments))}", *overrides], tmp_path), "choices")

    return run


def built_in(experiment, *overrides):
    return without(config_for([f"experiment={experiment}", *overrides]), "choices")


@pytest.mark.parametrize(
    ("parent", "overrides"),
    [
        ("wordnet_uhcone", "encoder=gnn"),
        ("wordnet_uhcone", "recipe=published"),
        ("wordnet_uhcone", "recipe=published encoder=gnn objective=link link.radius=3"),
        ("wordnet_box", "recipe=published data.closure_percent=25"),
        ("cub_uhcone", "recipe=published data.shots=5"),
        ("mnli_lstm", "encoder=roberta optimizer=sgd"),
        ("wordnet_placement", "encoder=lstm"),
    ],
)
@pytest.mark.slow
def test_a_child_and_a_grandchild_compose_as_their_parent(compose, parent, overrides):
    family = {"grandchild": {"defaults": ["child"]}, "child": {"defaults": [parent]}}
    expected = built_in(parent, *overrides.split())
    assert compose({"child": family["child"]}, *overrides.split()) == expected
    assert compose(family, *overrides.split()) == expected != built_in(parent)


def test_what_the_child_sets_wins_over_its_parents_overlay(compose):
    child = {"defaults": ["wordnet_uhcone", {"override /encoder": "gnn"}], "link": {"radius": 3.0}}
    assert compose({"child": child}) == built_in("wordnet_uhcone", "encoder=gnn", "link.radius=3.0")


def test_a_swap_in_the_file_is_one_on_the_command_line_and_a_later_swap_drops_its_keys(compose):
    child = {"defaults": ["wordnet_hcone", {"override /objective": "softmax"}], "objective": {"temperature": 0.5}}
    assert compose({"child": child}) == built_in("wordnet_hcone", "objective=softmax", "objective.temperature=0.5")
    assert compose({"child": child}, "objective=margin") == built_in("wordnet_hcone", "objective=margin")


def test_a_recipe_is_refused_where_the_parent_has_none(compose):
    with pytest.raises(ValueError, match="recipe=published is for"):
        compose({"child": {"defaults": ["wordnet_box_best"]}}, "recipe=published")


def test_a_start_that_the_task_would_ignore_is_refused(compose, build, few_pairs, tmp_path):
    compose({"child": {"defaults": ["mnli_lstm"], "start_from": "exact"}})
    with pytest.raises(ValueError, match="Nothing in this run uses start_from"):
        build("experiment=child", *few_pairs[1:], config_dir=tmp_path)
