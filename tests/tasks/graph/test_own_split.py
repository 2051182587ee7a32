import numpy as np
import pytest

from boxexp.hierarchy.edges import among
from boxexp.tasks.graph import GraphDataModule
from boxexp.tasks.graph.metrics import ground_truth

BOX = "experiment=wordnet_box"
TRAIN = [(f"n{child}", f"n{(child - 1) // 2}") for child in range(1, 60)]
VALID, TEST = [("n7", "n1"), ("n20", "n4"), ("n9", "n0")], [("n8", "n1"), ("n30", "n2"), ("n3", "n6")]


@pytest.fixture
def files(tmp_path):
    def write(**parts):
        for key, edges in parts.items():
            (tmp_path / f"{key}.csv").write_text("child,parent\n" + "".join(f"{c},{p}\n" for c, p in edges))
        return {key: str(tmp_path / f"{key}.csv") for key in parts}

    return write


def named(split, edges):
    return sorted((split.graph.names[child], split.graph.names[parent]) for child, parent in edges)


def test_each_file_is_taken_as_it_is_and_negatives_are_false(files):
    split = GraphDataModule(**files(path=TRAIN, val_path=VALID, test_path=TEST)).split
    assert [named(split, edges) for edges in (split.train, split.valid.positives, split.test.positives)] == [
        *map(sorted, (TRAIN, VALID, TEST))
    ]
    assert not among(np.concatenate([split.valid.negatives, split.test.negatives]), split.graph.closure).any()
    views = ground_truth(split).views  # (n7, n6) follows only from the test edge (n3, n6)
    assert [("n7", "n6") in named(split, views[part].closure) for part in ("val", "test")] == [False, True]


def test_overlap_and_new_names_are_reported_and_no_published_figure_is_shown(boxexp_says, files, tmp_path):
    paths = files(path=TRAIN, val_path=[*VALID, TEST[0]], test_path=[*TEST, TRAIN[5], TRAIN[6], ("new", "n1")])
    keys = (f"data.{key}={path}" for key, path in paths.items())
    said = boxexp_says("train", BOX, *keys, "trainer.max_epochs=2", f"hydra.run.dir={tmp_path / 'run'}")
    assert "2 of the 6 edges in data.test_path are also in data.path" in said.err
    assert "1 of the 4 edges in data.val_path are also in data.test_path" in said.err
    assert "such as 'new', have no training edge" in said.err
    assert ("test/map" in said.out, "ublished" in said.out) == (True, False)
    assert (summary := GraphDataModule(**paths).summary())["val"] == summary["test"] - 1 == 3


def test_a_missing_part_is_drawn_from_the_implied_pairs(files):
    split = GraphDataModule(**files(path=TRAIN, test_path=TEST)).split
    assert len(split.valid.positives) >= 3
    assert not among(split.valid.positives, np.concatenate([split.train, split.test.positives])).any()


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"path": TRAIN, "val_path": VALID, "test_path": [edge[::-1] for edge in TEST]}, "form a cycle together"),
        ({"path": TRAIN, "val_path": TRAIN[:4], "test_path": TEST}, "no edge of its own"),
        ({"test_path": TEST}, "need the training edges"),
    ],
)
def test_files_that_make_no_split_are_refused(files, parts, words):
    with pytest.raises(ValueError, match=words):
        GraphDataModule(**files(**parts)).prepare_data()
