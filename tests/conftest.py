import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

os.environ.setdefault("GOMP_SPINCOUNT", "3000")  # test processes share the cores
os.environ.setdefault("NUMBA_NUM_THREADS", "3")  # so that thread counts can be compared on any machine
os.environ.update(WANDB_MODE="offline", WANDB_ERROR_REPORTING="false")

settings.register_profile("quick", max_examples=50, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

QUIET = ["threads=1", "trainer.enable_progress_bar=false"]


@pytest.fixture
def boxexp_says(capsys):
    """Runs the command in this process. Gives its stdout, its stderr, and its message if it failed."""
    from boxexp.cli.main import main

    def run(*arguments):
        error = None
        capsys.readouterr()
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            error = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(out=out, err=err, error=error)

    return run


@pytest.fixture(scope="session")
def python():
    """Runs Python in a new process, and gives its stdout."""

    def run(*arguments, cwd=None, **environment):
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=os.environ | environment)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    """Trains with these overrides, once for the whole session. Gives the folder, result and metrics."""
    from boxexp.cli.main import main

    runs = {}

    def run(*overrides):
        if overrides not in runs:
            folder = tmp_path_factory.mktemp("run")
            main(["train", *QUIET, *overrides, f"hydra.run.dir={folder}"])
            result = json.loads((folder / "result.json").read_text())
            runs[overrides] = SimpleNamespace(folder=folder, result=result, metrics=result["metrics"])
        return runs[overrides]

    return run


@pytest.fixture(scope="session")
def assembled():
    """The task and data that these overrides make, before any training."""
    from boxexp.experiments.assemble import assemble
    from boxexp.experiments.composition import settings_for

    return lambda *overrides: assemble(settings_for([*QUIET, *overrides]))


@pytest.fixture(scope="session")
def mammals_file(tmp_path_factory):
    """WordNet's mammals as a user's file, which loads faster than all of WordNet."""
    from boxexp.data.wordnet import benchmark

    graph, path = benchmark("mammal"), tmp_path_factory.mktemp("data") / "mammals.csv"
    path.write_text("child,parent\n" + "".join(f"{graph.names[c]},{graph.names[p]}\n" for c, p in graph.edges))
    return path


@pytest.fixture(scope="session")
def shared_data():
    """Real data that is not the project's to ship. Tests that need it skip where it is missing."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    return folder if folder.is_dir() else pytest.skip("the third-party data is not beside the checkout")
