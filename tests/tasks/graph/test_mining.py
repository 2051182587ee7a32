import numpy as np
import pytest

import boxexp
from boxexp.box import BoxTensor
from boxexp.hierarchy.edges import among, to_keys
from boxexp.tasks.graph.mining import Mining
from boxexp.tasks.graph.sampler import PairSampler

WHOLE = "experiment=wordnet_reconstruction"


@pytest.mark.parametrize("margin", [0, 0.1])
def test_it_finds_just_the_false_containments_on_any_number_of_threads(margin):
    rng = np.random.default_rng(0)
    z = rng.random((300, 3), np.float32)
    Z = z + rng.random((300, 1), np.float32) / 2
    nested = ((z[:, None] + margin >= z) & (Z[:, None] - margin <= Z)).all(-1) & ~np.eye(300, dtype=bool)
    true, false = (np.argwhere(nested).astype(np.int32)[half::2] for half in (0, 1))
    for threads in (1, 3):
        assert (
            Mining(margin=margin).false_pairs(BoxTensor.from_zZ(z, Z), to_keys(true), threads).tolist()
            == false.tolist()
        )
    assert len(false) > 100


def test_a_mined_pair_is_drawn_as_a_negative_of_its_own_child_about_as_often_as_asked():
    edges = np.array([(child, parent) for child in range(10, 510) for parent in range(8)], np.int32)
    sampler, mined = (
        PairSampler(edges, 10**6, 500, 2, True, seed=0),
        np.array([(child, 9) for child in range(10, 260)], np.int32),
    )
    sampler.use_mined(mined, 2.0)
    ends, labels = map(np.hstack, zip(*(sampler.batch(0, number) for number in range(sampler.batches)), strict=True))
    places = np.flatnonzero(among(ends.T, mined))
    assert len(places) == pytest.approx(2 * len(mined), rel=0.15)
    assert (labels[0, places] == -1).all()
    assert (labels[0, places - 1] == 1).all()
    assert (ends[0, places - 1] == ends[0, places]).all()


@pytest.mark.slow
def test_mining_is_what_makes_the_lists_right(train, mammals_file):
    short = WHOLE, f"data.path={mammals_file}", "trainer.max_epochs=60"
    mined, plain = train(*short), train(*short, "mining=none")
    assert mined.metrics["train/ancestors_f1"] > max(0.95, plain.metrics["train/ancestors_f1"] + 0.03)
    assert mined.metrics["train/map"] > 0.985
    assert (mined.result["protocol"], mined.result["data"]["train"]) == ("learned", 5361)
    assert {"canine.n.02", "carnivore.n.01"} <= {name for name, _ in boxexp.load(mined.folder).ancestors("dog.n.01")}


def test_it_works_on_autograd_and_is_structure_aware_on_a_part_of_the_closure(build, plain_trainer, mammals_file):
    module, data = build(
        WHOLE,
        f"data.path={mammals_file}",
        "data.closure_percent=10",
        "monitor=auto",
        "engine=autograd",
        "data.min_batches=4",
    )
    plain_trainer(max_epochs=5).fit(module, data)
    assert len(data.sampler.mined) > 100
    assert not among(data.sampler.mined, data.split.graph.closure).any()
    assert module.run_metadata()["protocol"] == "structure-aware"
