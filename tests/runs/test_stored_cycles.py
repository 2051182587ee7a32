"""Merging cycles was once the default. A stored run keeps to it."""

import pytest
import yaml

from boxexp.runs.folder import stored_config
from boxexp.tasks.graph import GraphDataModule


@pytest.mark.parametrize("says_so", [True, False])
def test_a_stored_run_goes_on_merging(train, tmp_path_factory, tmp_path, says_so):
    path = tmp_path_factory.getbasetemp() / "with-a-cycle.csv"
    path.write_text("child,parent\n1,4\n" + "".join(f"{node},{node // 3}\n" for node in range(1, 40)))
    run = train("experiment=wordnet_box", f"data.path={path}", "data.cycles=merge", "trainer.max_epochs=1")
    config = yaml.safe_load((run.folder / "config.yaml").read_text())
    if not says_so:  # as a user's own yaml need not
        del config["data"]["cycles"]
    (tmp_path / "config.yaml").write_text(f"# format: 2\n{yaml.safe_dump(config)}")
    data = stored_config(tmp_path)["data"]
    assert GraphDataModule(data["path"], cycles=data["cycles"]).split.graph.aliases == {"4": "1"}


def test_a_run_of_this_release_whose_yaml_does_not_say_so_does_not_merge(train, tmp_path):
    (path := tmp_path / "tree.csv").write_text("child,parent\n" + "".join(f"{n},{n // 3}\n" for n in range(1, 40)))
    run = train("experiment=wordnet_box", f"data.path={path}", "trainer.max_epochs=1")
    config = yaml.safe_load((run.folder / "config.yaml").read_text())
    del config["data"]["cycles"]
    (tmp_path / "config.yaml").write_text(f"# format: 3\n{yaml.safe_dump(config)}")
    assert "cycles" not in stored_config(tmp_path)["data"]
