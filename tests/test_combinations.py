"""Every encoder with every geometry and objective: it learns or is refused in words, as the manual's table says.

With UPDATE_DOCS=1 this writes that table.
"""

import math
import os
import re
from pathlib import Path

import pytest
from pytorch_lightning.callbacks import LambdaCallback

from boxexp.config.composition import config_for, options
from boxexp.errors import UserError
from boxexp.training.assembly import build_module, build_task

PAGE = Path(__file__).parents[1] / "docs" / "components.md"
PEELING = {"directions": {"sources": ["peeling"]}}
SHORT = "threads=1", "trainer.enable_progress_bar=false", "trainer.max_epochs=4", "schedule.warmup_share=0"


def learns(settings, plain_trainer):
    try:
        task = build_task(settings)
        data = task.datamodule(settings)
        module = build_module(settings, task, data)
    except UserError as refusal:
        assert re.search(r"\b(needs?|is for|is not for|Use)\b", str(refusal))  # noqa: PT017
        return False
    losses = []

    def note(trainer, module):
        losses.extend(float(value) for name, value in trainer.callback_metrics.items() if name == "train/loss")

    watch = LambdaCallback(on_train_epoch_start=note, on_train_end=note)
    plain_trainer(max_epochs=4, limit_val_batches=0, callbacks=[watch]).fit(module, data)
    assert all(map(math.isfinite, losses))
    assert losses[-1] < losses[0], [settings[part]["_target_"] for part in ("encoder", "geometry", "objective")]
    return True


def as_table(trained, encoders):
    """`trained` has, for each kind of data and then each objective, the geometries that it trains."""

    def cell(geometries):
        for mark in ("", "†"):
            if geometries == [f"`{name}`{mark}" for name in options("geometry")]:
                return f"any{mark}"
        return ", ".join(geometries)

    lines = [["Objective", *trained], ["---"] * (1 + len(trained))]
    lines += [[f"`{name}`", *(cell(found[name]) for found in trained.values())] for name in options("objective")]
    lines.append(["*Encoders*", *(", ".join(f"`{name}`" for name in encoders[kind]) for kind in trained)])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


@pytest.fixture
def data(mammals_file, pairs_file, tiny_transformer, few_birds, few_terms):
    """By kind: its overrides, and those of each encoder that reads it."""
    graph = "experiment=wordnet_reachability", "~solver", f"data.path={mammals_file}", "data.min_batches=3"
    nodes, text = {"shallow": (), "gnn": ()}, (f"data.path={pairs_file}", "data.max_pairs=128", "data.batch_size=256")
    words = {
        "lstm": ("encoder.hidden=8",),
        "roberta": (
            f"encoder.name={tiny_transformer}",
            "encoder.keep_dropout=false",
            "encoder.frozen_layers=0",
            "encoder.layers=null",
        ),
    }
    frozen, terms = {"frozen": words["roberta"][:1]}, [word for word in few_terms if not word.startswith("encoder.")]
    tree = next(word for word in few_terms if word.startswith("data.path=")), "data.negatives=16"
    nodes |= {name: (*overrides, *tree) for name, overrides in (words | frozen).items()}
    return {
        "graph with directions": (graph, nodes),
        "graph without directions": ((*graph, "data.hide_directions=true"), nodes),
        "sentences": (("experiment=mnli_lstm", *text, "dim=4", "trainer.accelerator=cpu"), words | frozen),
        "terms to place": (terms, words | frozen),
        "images": (("experiment=cub_protonet", *few_birds, "episodes.per_epoch=5"), {"conv4": ()}),
    }


@pytest.mark.slow
def test_every_combination(data, plain_trainer):
    # Composing is slow, so each geometry and objective is composed once and then put into each data's settings.
    parts = {
        (geometry, objective): config_for(
            ["experiment=wordnet_reachability", f"geometry={geometry}", f"objective={objective}"]
        )
        for geometry in options("geometry")
        for objective in options("objective")
    }
    trained = {}
    for kind, (overrides, encoders) in data.items():
        for encoder in options("encoder"):
            base = config_for([*overrides, f"encoder={encoder}", *encoders.get(encoder, ()), *SHORT])
            found = {objective: [] for objective in options("objective")}
            for (geometry, objective), theirs in parts.items():
                swapped = {group: theirs.get(group, {}) for group in ("geometry", "objective", "initializer")}
                swapped["geometry"] = swapped["geometry"] | {"dim": base["dim"]}
                if learns(base | swapped, plain_trainer):
                    found[objective].append(f"`{geometry}`")
                elif "without" in kind and learns(base | swapped | PEELING, plain_trainer):
                    found[objective].append(f"`{geometry}`†")
            assert any(found.values()) == (encoder in encoders)
            if encoder in encoders:
                assert trained.setdefault(kind, found) == found, "The table says that the encoder makes no difference."

    table, page = (
        as_table(trained, {kind: sorted(encoders) for kind, (_, encoders) in data.items()}),
        PAGE.read_text("utf-8"),
    )
    if os.environ.get("UPDATE_DOCS"):
        PAGE.write_text(page := re.sub(r"^\| Objective \|.*\n(\|.*\n)*", table, page, flags=re.MULTILINE), "utf-8")
    assert table in page
