import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

import boxexp
from boxexp.config.composition import config_for
from boxexp.encoders import Conv4Encoder
from boxexp.geometries import Euclidean
from boxexp.objectives import Pairs, Prototype
from boxexp.runs.folder import read_history, read_stored
from boxexp.tables.published import published_figure
from boxexp.tasks.fewshot.episodes import draw_episodes
from boxexp.training.schedule import Schedule

PROTONET, HYPERBOLIC, UHCONE = (f"experiment=cub_{name}" for name in ("protonet", "hyperbolic", "uhcone"))


@pytest.mark.parametrize(
    "swap",
    [
        PROTONET,
        f"{PROTONET} encoder.radius=1 data.shots=2",
        HYPERBOLIC,
        f"{HYPERBOLIC} encoder.scale=null encoder.clip=1 episodes.riemannian=true",
        UHCONE,
        f"{UHCONE} trainer.precision=bf16-mixed",
    ],
)
@pytest.mark.slow
def test_each_variant_learns(train, few_birds, swap):
    run = train(*few_birds, *swap.split())
    losses = [row["train/loss"] for row in read_history(run.folder)]
    assert losses[-1] < losses[0]
    assert run.metrics["test/accuracy"] - run.metrics["test/accuracy_ci95"] > 0.5  # chance is a third
    assert (run.metrics.get("train/cone_share", 0) > 0) == (UHCONE in swap)
    assert (run.metrics["train/norm_spread"] > 1e-3) == ("radius" not in swap and "clip" not in swap)
    assert Image.open(run.folder / "norms.png").width > 1000


@pytest.mark.slow
def test_boxes_learn_as_prototypes_and_classify_after_loading(train, few_birds):
    run = train(*few_birds, "experiment=cub_box")
    assert run.metrics["test/accuracy"] - run.metrics["test/accuracy_ci95"] > 0.5  # chance is a third
    model, images = boxexp.load(run.folder), np.random.default_rng(0).integers(256, size=(2, 32, 32, 3), dtype=np.uint8)
    boxes = model.geometry.regions(model.embed(images))
    assert (boxes.sides > 0).all()
    inside = model.geometry.score(boxes[0], boxes)
    assert model.classify(images[0], dict(enumerate(images))) == inside.argmax()


def test_a_moved_model_classifies_the_test_episodes_as_the_run_did(train, build, few_birds, birds, tmp_path):
    run, split = train(*few_birds, UHCONE), build(*few_birds, UHCONE)[1].split
    model, stored = boxexp.load(shutil.copytree(run.folder, tmp_path / "moved")), run.folder / "episodes.json"
    episodes = draw_episodes(list(split.parts["test"].values()), split.testing, 40, np.random.default_rng([0, 4, 2]))
    files = np.array([birds / name for name in split.image_cache.names])[episodes]
    accuracies = [
        np.mean(np.equal(model.classify([*ways[:, 1:].ravel()], dict(enumerate(ways[:, 0]))), np.arange(3).repeat(3)))
        for ways in files
    ]
    assert accuracies == pytest.approx(read_stored(stored, {})["accuracies"], abs=1e-5)
    assert run.metrics["test/accuracy"] == pytest.approx(np.mean(accuracies))
    assert run.metrics["test/accuracy_ci95"] == pytest.approx(1.96 * np.std(accuracies) / 40**0.5)


def test_an_embedding_depends_on_neither_the_batch_nor_how_the_image_is_given(train, few_birds, birds):
    model, files = boxexp.load(train(*few_birds, HYPERBOLIC).folder), sorted(birds.glob("*/0.png"))
    together = model.embed(files)
    for image in (files[0], str(files[0]), Image.open(files[0]), np.asarray(Image.open(files[0]))):
        np.testing.assert_allclose(model.embed(image), together[0], atol=1e-5)
    assert model.classify(files[0], {"this": files[0], "those": files[1:3]}) == "this"
    assert model.embed([]).shape == (0, 16)
    for bad, words in [(np.zeros((8, 8, 3)), "uint8"), ([3], "a path"), (birds / "none.png", "none.png")]:
        with pytest.raises(ValueError, match=words):
            model.embed(bad)
    with pytest.raises(ValueError, match="one example of each"):
        model.classify(files, {"this": []})


def test_testing_embeds_each_image_once_and_a_tie_is_wrong(build, plain_trainer, few_birds):
    (module, data), seen = build(*few_birds, PROTONET, "episodes.validation=250"), []
    module.model.encoder.register_forward_hook(lambda _, images, out: seen.append(len(out)) or 0 * out)
    assert plain_trainer().validate(module, data, verbose=False) == [{"val/accuracy": 0}]
    assert sum(seen) == data.summary()["val"]


@pytest.mark.parametrize(("take_turns", "supports"), [(False, [[0, 1]]), (True, [[0, 1], [2, 3]])])
def test_the_loss_of_an_episode_is_the_mean_over_its_turns(build, plain_trainer, few_birds, take_turns, supports):
    shape = "data.train_shots=2", "data.train_queries=3", "prototype.temperature=1"
    (module, data), seen = build(*few_birds, PROTONET, *shape, f"episodes.take_turns={take_turns}"), []
    module.model.encoder.register_forward_hook(lambda _, images, out: seen.append(out.unflatten(0, (4, 5))))
    (trainer := plain_trainer(max_steps=1, limit_val_batches=0)).fit(module, data)
    loss, [points] = trainer.callback_metrics["train/loss"].float(), seen
    distances = [torch.cdist(points[:, [*{*range(5)} - {*some}]], points[None, :, some].mean(2)) for some in supports]
    labels = torch.arange(4).repeat_interleave(3).repeat(len(supports))
    torch.testing.assert_close(loss, nn.functional.cross_entropy(-torch.cat(distances).flatten(0, 1), labels))


def test_the_cone_term_waits_for_the_warm_up_and_the_methods_share_their_episodes(train, few_birds):
    plain, cones = (read_history(train(*few_birds, name).folder) for name in (HYPERBOLIC, UHCONE))
    assert cones[0] == plain[0] | {"train/cone_share": 0}
    assert cones[-1]["train/loss"] != plain[-1]["train/loss"]


def test_unscaled_features_sit_at_the_edge_and_the_run_says_so(boxexp_says, few_birds, tmp_path):
    said = boxexp_says("train", UHCONE, *few_birds, "encoder.scale=null", "dim=64", f"hydra.run.dir={tmp_path}")
    assert "never acted on a pair" in said.error
    assert {row["train/cone_share"] for row in read_history(tmp_path)} == {0}


@pytest.mark.slow
def test_compare_pairs_the_episodes_or_refuses(train, few_birds, boxexp_says, tmp_path):
    cones, plain = (train(*few_birds, name) for name in (UHCONE, PROTONET))
    gain = 100 * (cones.metrics["test/accuracy"] - plain.metrics["test/accuracy"])
    assert boxexp_says("compare", cones.folder, plain.folder).out.startswith(f"{gain:+.2f} ± ")
    assert boxexp_says("compare", cones.folder, cones.folder).out.startswith("+0.00 ± 0.00")
    other = train(*few_birds, PROTONET, "encoder.radius=1", "data.shots=2")
    assert "different data (data.shots)" in boxexp_says("compare", cones.folder, other.folder).error
    assert "tested on different data" in boxexp_says("compare", cones.folder, train("experiment=toy_box").folder).error
    assert "no finished run" in boxexp_says("compare", cones.folder, tmp_path).error


def test_commands_for_names_point_to_python(train, few_birds, boxexp_says, tmp_path):
    run = train(*few_birds, PROTONET).folder
    (tmp_path / "pairs").write_text("a\tb\n")
    for command in (["export", "--out", tmp_path / "x.npz"], ["query", "--pairs", tmp_path / "pairs"], ["plot"]):
        assert "classify(images, examples)" in boxexp_says(*command, run).error


@pytest.mark.parametrize(
    ("swap", "words"),
    [
        ("geometry=box", "needs objective=prototype"),
        ("geometry=euclidean", "cones need geometry=poincare"),
        ("objective=link", "Link is not for images"),
        ("objective.level=degree", "no degree"),
        ("encoder=lstm", "encoder=conv4"),
        ("encoder.clip=1 encoder.radius=1", "not both"),
        ("encoder.power=2", "from 0 to 1"),
        ("episodes.size=8", "from 16"),
        ("data.shots=0", "at least one shot"),
        ("data.shots=50", "each with 53 images"),
        ("engine=fused", "engine is auto or autograd"),
    ],
)
@pytest.mark.slow
def test_what_makes_no_sense_is_refused(boxexp_says, few_birds, tmp_path, swap, words):
    assert words in boxexp_says("train", UHCONE, *few_birds, *swap.split(), f"hydra.run.dir={tmp_path}").error


def test_the_encoder_is_the_textbook_network():
    torch.manual_seed(0)
    ours, images = Conv4Encoder(8), torch.rand(4, 84, 84, 3)
    layers = [layer for conv, norm, *_ in ours.blocks for layer in (conv, norm, nn.ReLU(), nn.MaxPool2d(2))]
    textbook = nn.Sequential(*layers, nn.MaxPool2d(5), nn.Flatten())
    torch.testing.assert_close(ours(images), textbook((4 * images - 2).permute(0, 3, 1, 2)))
    torch.testing.assert_close(Conv4Encoder(8, radius=3.0)(images).norm(dim=1), torch.full((4,), 3.0))
    assert Conv4Encoder(8, clip=0.5)(images).norm(dim=1).max().item() == pytest.approx(0.5)


@pytest.mark.parametrize("power", [0.0, 0.25, 1.0])
def test_scaling_keeps_directions_and_takes_a_power_of_the_norms(power):
    plain, scaled, images = Conv4Encoder(16), Conv4Encoder(16, scale=0.7, power=power), torch.rand(4, 32, 32, 3)
    scaled.load_state_dict(plain.state_dict())
    norms = (features := plain(images)).norm(dim=1, keepdim=True)
    torch.testing.assert_close(scaled(images), features / norms * 0.7 * (norms / 4) ** power)
    assert scaled.eval()(torch.full((1, 32, 32, 3), 0.5)).isfinite().all()


@pytest.mark.parametrize(("squared", "gap"), [(False, (3 - 1) / 2), (True, (9 - 1) / 2)])
def test_the_prototype_loss_of_a_known_episode(squared, gap):
    pairs = Pairs(torch.zeros(1, 1), torch.tensor([[1.0], [3.0]]), torch.tensor([True, False]))
    assert Prototype(Euclidean(1), 2.0, squared)(pairs) == pytest.approx(np.log1p(np.exp(-gap)), abs=1e-6)


@pytest.mark.parametrize(("shots", "curvature", "every", "figure"), [(1, 0.05, 50, 65.6), (5, 0.01, 40, 82.61)])
def test_the_published_recipe(shots, curvature, every, figure):
    settings = config_for([UHCONE, "recipe=published", f"data.shots={shots}"])
    assert (settings["geometry"]["curvature"], settings["data"]["train_shots"]) == (curvature, shots)
    assert published_figure(settings) == figure
    looks = {"size": 84, "train_size": 84, "least_area": 0.08, "jitter": 0.4, "take_turns": False}
    assert (looks.items() <= settings["episodes"].items(), settings["encoder"]["scale"]) == (True, None)
    schedule = Schedule(**{key: value for key, value in settings["schedule"].items() if key != "_target_"})
    factors = [schedule.lr_factor(epoch / 200, int(epoch)) for epoch in (0, every - 1, every, 2 * every)]
    assert factors == pytest.approx([1, 1, 0.8, 0.64])


def test_a_run_stored_in_format_1_still_embeds_as_it_did():
    run = Path(__file__).parent / "format_1"
    ramp = np.arange(24 * 24 * 3).reshape(24, 24, 3).astype(np.uint8)
    np.testing.assert_allclose(boxexp.load(run).embed(ramp), np.loadtxt(run / "answers.tsv"), atol=1e-4)
    assert len(read_stored(run / "episodes.json", {})["accuracies"]) == 40
