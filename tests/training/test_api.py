"""`boxexp.train` and `boxexp.build`."""

import json
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import hydra
import joblib
import pytest
import torch

import boxexp
from boxexp.metrics.metric import MetricInfo

TOY = "experiment=toy_box", "trainer.max_epochs=2", "~figure"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_train_gives_the_stored_result_twice_and_leaves_the_process_as_it_was(tmp_path, capsys):
    torch.set_num_threads(2)
    before = torch.get_num_threads(), signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM), [*sys.argv]
    first, second = boxexp.train(*TOY, "threads=1", out="a, b=c"), boxexp.train(*TOY, "threads=1")
    assert first == json.loads((tmp_path / "a, b=c" / "result.json").read_text())
    assert first["metrics"] == second["metrics"]
    assert len(list(tmp_path.glob("outputs/toy_box/*/result.json"))) == 1
    assert (
        torch.get_num_threads(),
        signal.getsignal(signal.SIGINT),
        signal.getsignal(signal.SIGTERM),
        sys.argv,
    ) == before
    assert not capsys.readouterr().out


def test_it_works_inside_a_users_hydra_and_off_the_main_thread(tmp_path):
    (tmp_path / "theirs.yaml").write_text("size: 3\n")
    with hydra.initialize_config_dir(str(tmp_path), version_base="1.3"), ThreadPoolExecutor() as pool:
        assert pool.submit(boxexp.train, *TOY, out="run").result()["epochs"] == 2
        assert hydra.compose("theirs").size == 3


def test_a_class_with_no_file_trains_as_one_in_a_notebook_does(tmp_path, monkeypatch):
    cell = type(sys)("cell")
    monkeypatch.setitem(sys.modules, "cell", cell)
    exec("from boxexp.box import SoftVolume\nclass Mine(SoftVolume): ...", vars(cell))
    (tmp_path / "configs" / "volume").mkdir(parents=True)
    (tmp_path / "configs" / "volume" / "mine.yaml").write_text("_target_: cell.Mine\n")
    boxexp.train(*TOY, "volume=mine", config_dir="configs", out="run")
    assert type(boxexp.load("run", trust=True).scorer.volume) is cell.Mine


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: boxexp.train("experiment=wordnet_bx"), "Did you mean 'wordnet_box'"),
        (lambda: boxexp.train(), "Choose an experiment"),
        (lambda: boxexp.train(["experiment=toy_box"]), "text of its own"),
        (lambda: boxexp.train("experiment=wordnet_box_best", "search=boxes"), "needs the command"),
        (lambda: boxexp.build(*TOY, config_dir="nowhere"), "no folder nowhere"),
        (lambda: boxexp.build(*TOY, "optimizer.lr=-1"), "optimizer: Invalid learning rate"),
        (lambda: boxexp.build("experiment=wordnet_exact"), "trains nothing"),
        (lambda: boxexp.build("experiment=toy_box", "task=entailment"), "needs data that is"),
    ],
)
def test_a_mistake_is_a_value_error(call, words, tmp_path):
    with pytest.raises(ValueError, match=words):
        call()
    assert not list(tmp_path.rglob("*.*"))


def test_going_back_to_an_epoch_brings_back_the_notes_of_its_metrics():
    module, _ = boxexp.build(*TOY)
    module.metric_info["val/f1"] = MetricInfo(note="of no terms")
    best = module.run_state()
    module.metric_info = {"val/f1": MetricInfo(), "val/map": MetricInfo(note="sampled")}
    module.load_run_state(best)
    assert {name: scale.note for name, scale in module.metric_info.items()} == {
        "val/f1": "of no terms",
        "val/map": "sampled",
    }


@pytest.mark.slow
@pytest.mark.skipif(joblib.cpu_count() < 2, reason="One core is all that either library would use.")
@pytest.mark.parametrize("engine", ["fused", "hybrid", "autograd"])
def test_the_first_run_of_a_process_keeps_to_its_threads(engine, python, tmp_path):
    (tmp_path / "watch.py").write_text(
        "import numba, pytorch_lightning, torch\n"
        "class Watch(pytorch_lightning.Callback):\n"
        "    def on_train_end(self, trainer, module):\n"
        "        print(torch.get_num_threads(), numba.get_num_threads())\n"
    )
    mammals = "experiment=wordnet_box", "data.subtree=mammal", "trainer.max_epochs=1"
    overrides = *mammals, f"engine={engine}", "threads=1", "+callbacks.watch._target_=watch.Watch"
    program = f"import boxexp, numba; boxexp.train(*{overrides}); print(numba.get_num_threads())"
    assert python("-c", program, NUMBA_NUM_THREADS="2").split() == ["1", "1", "2"]
