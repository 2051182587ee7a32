import shutil
import socket
from pathlib import Path

import numpy as np
import pytest
import torch

import boxexp
from boxexp.cli.printing import print_result
from boxexp.config.composition import config_for
from boxexp.encoders import LSTMEncoder, TransformerEncoder
from boxexp.runs.folder import read_history
from boxexp.tasks.entailment.datamodule import bucketed
from boxexp.tasks.entailment.splits import load_sentences
from boxexp.training.devices import _precision

SMALL_LSTM = "experiment=mnli_lstm", "encoder.hidden=16", "encoder.embedding_dim=16", "encoder.max_length=30"
COMMON = "dim=8", "optimizer.lr=0.01", "data.batch_size=16", "trainer.accelerator=cpu"


@pytest.fixture
def overrides_for(pairs_file, request):
    def overrides(encoder):
        if encoder == "lstm":
            return *SMALL_LSTM, *COMMON, f"data.path={pairs_file}"
        name = f"encoder.name={request.getfixturevalue('tiny_transformer')}"
        tuned = "encoder.frozen_layers=1", "trainer.max_epochs=6", "trainer.precision=32-true"
        return "experiment=mnli_roberta", name, *tuned, *COMMON, f"data.path={pairs_file}"

    return overrides


GEOMETRIES = ["", "geometry=poincare objective=hcone", "geometry=euclidean objective=classifier"]
BOXES = [
    "parameterization=sigmoid volume.volume_temperature=0.1",
    "parameterization=tanh volume.volume_temperature=0.1",
    "parameterization=corners intersection=gumbel volume=bessel dim=8 optimizer.lr=0.01",
    "entailment.denominator=hypothesis regularizer=l2_side regularizer.weight=0.001",
    "entailment.heads=separate",
]
# The label is an exclusive or of the two sentences, on which a smaller network can stall.
ROOMY = {
    "lstm": "trainer.max_epochs=4 optimizer.lr=0.003 encoder.hidden=64 encoder.embedding_dim=64 dim=32",
    "transformer": "encoder.frozen_layers=0 encoder.lr_factor=0.5 optimizer.lr=0.003 trainer.max_epochs=4",
}


@pytest.mark.parametrize(
    ("encoder", "swap"),
    [("lstm", swap) for swap in GEOMETRIES + BOXES] + [("transformer", swap) for swap in GEOMETRIES],
)
@pytest.mark.slow
def test_each_variant_learns_and_a_moved_run_gives_the_reported_accuracy_offline(
    train, boxexp_says, overrides_for, pairs_file, tmp_path, monkeypatch, encoder, swap
):
    run = train(*overrides_for(encoder), *ROOMY[encoder].split(), *swap.split())
    losses = [row["train/loss"] for row in read_history(run.folder)]
    assert losses[-1] < losses[0] / 2
    assert run.metrics["test/accuracy"] > 0.9
    assert run.metrics["test/majority_accuracy"] == 0.5

    monkeypatch.setattr(socket.socket, "connect", None)
    test = load_sentences(0, str(pairs_file)).tests["test"]
    (tmp_path / "pairs").write_text("".join(f"{p}\t{h}\n" for p, h in zip(test.premises, test.hypotheses, strict=True)))
    header, *lines = boxexp_says(
        "query", shutil.copytree(run.folder, tmp_path / "moved"), "--pairs", tmp_path / "pairs"
    ).out.splitlines()
    assert header == "premise\thypothesis\tscore\tholds"
    assert np.mean([line.endswith("1") for line in lines] == test.entails) == run.metrics["test/accuracy"]


@pytest.mark.parametrize("swap", ["volume=hard", "trainer.precision=bf16-mixed"])
def test_the_hard_volume_and_mixed_precision_train(train, overrides_for, swap):
    run = train(*overrides_for("transformer"), swap, "trainer.max_epochs=1", "data.max_pairs=64")
    assert np.isfinite(run.metrics["train/loss"])
    assert run.result["hardware"]["precision"] == run.result["config"]["trainer"]["precision"]


@pytest.mark.parametrize("denominator", ["premise", "hypothesis"])
def test_the_score_is_the_share_of_the_denominators_box(train, overrides_for, denominator):
    model = boxexp.load(train(*overrides_for("lstm"), f"entailment.denominator={denominator}").folder)
    sentences = {"premise": "The old dog is in the park.", "hypothesis": "Some vehicle is there."}
    boxes = {role: model.embed(sentence) for role, sentence in sentences.items()}
    shared = model.scorer.volume(model.scorer.intersection(*boxes.values()))
    assert model.score(**sentences) == pytest.approx(shared - model.scorer.volume(boxes[denominator]), rel=1e-4)


@pytest.mark.parametrize("encoder", ["lstm", "transformer"])
def test_a_score_depends_on_neither_padding_nor_the_batch(train, overrides_for, encoder, monkeypatch):
    model = boxexp.load(train(*overrides_for(encoder)).folder)
    premises = ["The dog.", "The small and quiet boat is in the harbour in the big old town.", "The dog."]
    alone = [model.score(premise, "Some vehicle is there.") for premise in premises]
    encoded = []
    model.encoder.register_forward_pre_hook(lambda _, inputs: encoded.extend(inputs[0]))
    assert model.score(premises, "Some vehicle is there.") == pytest.approx(alone, abs=1e-4)
    assert len(encoded) == 3


@pytest.mark.parametrize("encoder", ["lstm", "transformer"])
def test_a_long_sentence_is_cut_and_an_unreadable_one_refused(train, boxexp_says, overrides_for, tmp_path, encoder):
    run = train(*overrides_for(encoder)).folder
    (tmp_path / "pairs").write_text(f"{'dog ' * 100_000}\tSome animal\n", "utf-8")
    said = boxexp_says("query", run, "--pairs", tmp_path / "pairs")
    assert np.isfinite([float(line.split("\t")[2]) for line in said.out.splitlines()[1:]]).tolist() == [True]
    assert "1 of 2 sentences were cut" in said.err
    for sentence in ["", "犬がいる"] if encoder == "lstm" else [""]:
        with pytest.raises(ValueError, match="knows no word"):
            boxexp.load(run).holds(sentence, "Some animal")
    for command in (["export", run, "--out", tmp_path / "x.npz"], ["query", run, "--ancestors", "dog"], ["plot", run]):
        assert "embed(sentences)" in boxexp_says(*command).error


@pytest.mark.parametrize(
    ("swap", "words"),
    [
        ("encoder=shallow", "encoder=lstm or encoder=roberta"),
        ("geometry=poincare objective=uhcone", "has a direction"),
        ("objective=classifier", "geometry=euclidean"),
        ("engine=fused", "engine is auto or autograd"),
        ("entailment.denominator=both", "'premise' or 'hypothesis'"),
        ("encoder.vectors=missing.txt", "no file missing.txt"),
        ("encoder=roberta encoder.name=/no/such/folder", "cannot load"),
        ("experiment=wordnet_box encoder=conv4", "an encoder of nodes or of text"),
    ],
)
def test_what_makes_no_sense_is_refused(boxexp_says, pairs_file, mammals_file, tmp_path, swap, words):
    base = (
        [f"data.path={mammals_file}"] if "experiment" in swap else ["experiment=mnli_lstm", f"data.path={pairs_file}"]
    )
    assert words in boxexp_says("train", *base, *swap.split(), f"hydra.run.dir={tmp_path}").error


def test_batches_hold_every_pair_once_and_waste_little_padding():
    rng = np.random.default_rng(0)
    premises, lengths = rng.integers(3000, size=9000), rng.integers(3, 60, size=3000)
    batches = bucketed(premises, lengths, 32, rng)
    assert sorted(np.concatenate(batches)) == list(range(9000))
    assert sum(lengths[premises[batch]].max() * len(batch) for batch in batches) < 1.05 * lengths[premises].sum()


def test_the_vocabulary_is_from_the_training_pairs_alone(build, overrides_for, rows, tmp_path):
    for name, extra in {"train": "twice twice once", "test": "unseen unseen"}.items():
        lines = [f"{extra}\tx\tneutral", *("\t".join(row) for row in (rows[:10] if name == "train" else []))]
        (tmp_path / f"{name}.tsv").write_text("\n".join(["premise\thypothesis\tlabel", *lines]))
    words = build(*overrides_for("lstm"), f"data.path={tmp_path}")[0].model.encoder.numbers
    assert ("twice" in words, "once" in words, "unseen" in words) == (True, False, False)


def test_pretrained_vectors_keep_their_geometry(tmp_path, tiny_transformer):
    (tmp_path / "vectors.txt").write_text("dog 1 0 0 5\ncat 1 1 0 5\ncar 1 -3 0 5\n")
    encoder = LSTMEncoder(4, ["dog cat car"], embedding_dim=2, vectors=str(tmp_path / "vectors.txt"))
    dog, cat, car = encoder.body.weight[1:].detach()
    assert (dog - car).norm().item() == pytest.approx(3 * (dog - cat).norm().item())

    encoder = LSTMEncoder(4, ["dog cat car"], embedding_dim=32, vectors=str(tiny_transformer))
    source = TransformerEncoder(4, [], str(tiny_transformer))
    theirs = source.body.get_input_embeddings().weight[source.tokenize(["dog cat"])[0][0][1:]]
    assert torch.cosine_similarity(theirs.diff(dim=0), encoder.body.weight[1:3].diff(dim=0)).item() == pytest.approx(1)


def test_frozen_layers_stay_as_they_were(train, overrides_for, tiny_transformer):
    before = TransformerEncoder(4, [], str(tiny_transformer)).body.state_dict()
    after = boxexp.load(train(*overrides_for("transformer")).folder).encoder.body.state_dict()
    changed = {name for name in before if not before[name].equal(after[name])}
    assert changed
    assert all(name.startswith("encoder.layer.1.") for name in changed)


def test_a_gpu_gets_the_papers_setting(monkeypatch):
    def chosen(*overrides):
        settings = config_for(["experiment=mnli_roberta", *overrides])
        precision = _precision(settings["trainer"]["precision"], settings["trainer"]["accelerator"])
        return settings["encoder"]["frozen_layers"], settings["data"]["max_pairs"], precision

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: False)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: True)
    assert chosen() == (0, None, "16-mixed")
    frozen, pairs, precision = chosen("trainer.accelerator=cpu")
    assert (frozen > 0, pairs > 0, precision) == (True, True, "bf16-mixed")


@pytest.mark.parametrize("kind", ["lstm", "transformer"])
def test_runs_stored_in_format_1_still_answer_as_they_did(kind):
    run = Path(__file__).parent / "format_1" / kind
    _, *rows = (line.split("\t") for line in (run / "answers.tsv").read_text().splitlines())
    premises, hypotheses, scores, _ = zip(*rows, strict=True)
    assert boxexp.load(run).score(premises, hypotheses) == pytest.approx([*map(float, scores)], abs=1e-4)


@pytest.mark.hub
def test_the_real_roberta_base_loads_and_has_a_gradient_in_its_top_layer():
    encoder = TransformerEncoder(4, [], frozen_layers=11)
    tokens, _ = encoder.tokenize(["Hello world", "A longer sentence than that"])
    assert tokens[0] == [0, 31414, 232, 2]
    encoder(tokens).sum().backward()
    assert [layer.output.dense.weight.grad is not None for layer in encoder.body.encoder.layer] == [False] * 11 + [True]


def test_the_published_figure_is_shown_beside_mnli_alone(train, overrides_for, capsys):
    run = train(*overrides_for("lstm"))
    for counts, shown in [({}, False), ({"test": 9815}, False), ({"test": 9815, "available": 392_702}, True)]:
        capsys.readouterr()
        print_result(run.result | {"data": run.result["data"] | counts}, run.folder)
        assert ("published" in capsys.readouterr().out) == shown
