import pytest
import yaml

from boxexp.config.composition import config_for
from boxexp.config.overrides import quote_override


@pytest.mark.parametrize("flags", ["--cfg job", "-c job --resolve"])
def test_cfg_job_prints_the_config_that_a_run_stores(boxexp_says, train, mammals_file, flags):
    swapped = "geometry=poincare", "objective=hcone", "regularizer=none", f"data.path={mammals_file}"
    overrides = "experiment=wordnet_box", *swapped, "trainer.max_epochs=1"
    shown = boxexp_says("train", *flags.split(), "threads=1", "trainer.enable_progress_bar=false", *overrides).out
    assert yaml.safe_load(shown) == train(*overrides).result["config"]
    assert "negative_cap" not in shown  # the experiment set it for the objective that was replaced


def test_cfg_job_can_print_one_group(boxexp_says):
    shown = boxexp_says("train", "experiment=wordnet_box_best", "--cfg", "job", "--package", "optimizer").out
    assert yaml.safe_load(shown)["lr"] == 0.15


@pytest.mark.parametrize(
    ("overrides", "task"),
    [
        ("experiment=toy_box", "graph"),
        ("experiment=cub_uhcone", "fewshot"),
        ("experiment=wordnet_box data=mnli", "entailment"),
    ],
)
def test_the_experiment_or_its_data_chooses_the_task(overrides, task):
    config = config_for(overrides.split())
    assert (config["choices"]["task"], config["task"]["_target_"].split(".")[2]) == (task, task)


@pytest.mark.parametrize("sweeping", [False, True])
def test_the_readers_keys_arrive_as_the_text_that_was_typed(sweeping):
    typed = {"levels": "Level 1,Level 2", "no_parent": "NULL", "parent_separator": ",", "relation": "is-a (direct)"}
    data = config_for(
        ["experiment=wordnet_box", *(quote_override(f"data.{key}={text}", sweeping) for key, text in typed.items())]
    )["data"]
    assert {key: data[key] for key in typed} == typed
