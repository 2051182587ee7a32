import numpy as np

from boxexp.hierarchy.ancestry import Ancestry
from boxexp.hierarchy.graph import Graph


def test_a_path_takes_no_shortcut_and_follows_the_parent_that_is_first_among_the_names():
    edges = np.array([(3, 2), (3, 1), (3, 0), (2, 0), (1, 0)], np.int32)
    ancestry = Ancestry(Graph([*"abcd"], edges, labels={"b": "Bee"}))
    assert ancestry.path(3) == ("a", "Bee", "d")
    assert ancestry.ancestors.sum(1).tolist() == [0, 1, 1, 3]
