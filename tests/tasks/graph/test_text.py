"""Encoders of text on a hierarchy, tested on nodes that they never saw."""

import numpy as np
import pytest

import boxexp
from boxexp.errors import UserError

TEXT = "experiment=wordnet_text", "data.subtree=carnivore", "threads=1", "trainer.accelerator=cpu"
LSTM = *TEXT, "encoder=lstm", "encoder.hidden=16"


def test_no_held_out_node_reaches_a_batch():
    module, data = boxexp.build(*LSTM)
    split = module.split
    validated, tested = (set(part.positives[:, 0].tolist()) for part in (split.valid, split.test))
    assert validated
    assert tested
    assert not validated & tested
    seen = np.concatenate([data.sampler.batch(0, index)[0].ravel() for index in range(data.batches)])
    assert not (validated | tested) & set(seen.tolist())
    assert "domesticated" in split.graph.definitions["dog.n.01"]


def test_a_table_of_vectors_cannot_be_tested_on_new_nodes():
    with pytest.raises(UserError, match="needs an encoder that reads text"):
        boxexp.build(*TEXT, "encoder=shallow")


@pytest.mark.slow
def test_it_beats_string_match_and_cosine(tmp_path):
    metrics = boxexp.train(*LSTM, out=tmp_path)["metrics"]
    assert metrics["test/f1"] > max(metrics["test/string_match_f1"], metrics["test/cosine_f1"]) > 0.1
