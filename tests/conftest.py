import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import cache, partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

os.environ.setdefault("GOMP_SPINCOUNT", "3000")  # test processes share the cores
os.environ.setdefault("NUMBA_NUM_THREADS", "3")  # so that thread counts can be compared on any machine
os.environ.update(WANDB_MODE="offline", WANDB_ERROR_REPORTING="false")

settings.register_profile("quick", max_examples=50, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

collect_ignore = ["released/0.1.0"]
pytest_plugins = ["fixtures.images", "fixtures.sentences", "fixtures.taxonomies", "fixtures.items"]

QUIET = ["threads=1", "trainer.enable_progress_bar=false"]


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["BOXEXP_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def _capture_stays_open():
    """Hydra closes every logging handler, and TensorFlow's would close pytest's own stream with it."""
    if absl := sys.modules.get("absl.logging"):
        absl.get_absl_handler().python_handler.stream = sys.__stderr__


@pytest.fixture
def warnings_logged(capsys):
    """Gives what the command would have printed to stderr."""
    from boxexp.io.messages import show_messages

    show_messages()
    return lambda: capsys.readouterr().err


@pytest.fixture
def served(monkeypatch):
    """Serves a folder on loopback for the length of a block, which gets the address."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")

    @contextmanager
    def serve(folder):
        with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}"
            finally:
                server.shutdown()

    return serve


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
def wheel(python, tmp_path_factory):
    """A folder outside the checkout, into which boxexp's wheel is unpacked as pip would."""
    root, folder = Path(__file__).parents[1], tmp_path_factory.mktemp("wheel")
    python("-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=root)
    shutil.unpack_archive(next(folder.glob("*.whl")), folder, "zip")
    if (compiled := root / "boxexp/kernels/__pycache__").is_dir():  # only to save time, and Numba goes by dates
        shutil.copytree(compiled, folder / "boxexp/kernels/__pycache__")
        for source in compiled.parent.glob("*.py"):
            shutil.copystat(source, folder / "boxexp/kernels" / source.name)
    return folder


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    """Trains with these overrides, once for the whole session. Gives the folder, result and metrics."""
    from boxexp.cli.main import main

    @cache
    def run(*overrides):
        folder = tmp_path_factory.mktemp("run")
        main(["train", *QUIET, *overrides, f"hydra.run.dir={folder}"])
        result = json.loads((folder / "result.json").read_text())
        return SimpleNamespace(folder=folder, result=result, metrics=result["metrics"])

    return run


@pytest.fixture(scope="session")
def build():
    """The module and the datamodule that these overrides make, before any training."""
    import boxexp

    return partial(boxexp.build, *QUIET)


@pytest.fixture
def plain_trainer(tmp_path):
    """Makes a quiet Trainer that knows nothing of boxexp."""
    from pytorch_lightning import Trainer

    quiet = dict.fromkeys(["logger", "enable_progress_bar", "enable_model_summary", "enable_checkpointing"], False)
    return lambda **options: Trainer(**quiet | {"accelerator": "cpu", "default_root_dir": tmp_path} | options)


@pytest.fixture(scope="session")
def mammals_file(tmp_path_factory):
    """WordNet's mammals as a user's file, which loads faster than all of WordNet."""
    from boxexp.hierarchy.wordnet import benchmark

    graph, path = benchmark("mammal"), tmp_path_factory.mktemp("data") / "mammals.csv"
    path.write_text("child,parent\n" + "".join(f"{graph.names[c]},{graph.names[p]}\n" for c, p in graph.edges))
    return path


@pytest.fixture(scope="session")
def shared_data():
    """Real data that is not the project's to ship. Tests that need it skip where it is missing."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    return folder if folder.is_dir() else pytest.skip("the third-party data is not beside the checkout")
