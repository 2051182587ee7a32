"""Encoders of text on a hierarchy's names and definitions, and the baselines that need no training."""

import re
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from boxexp.encoders import NodeEncoder, SentenceEncoder
from boxexp.hierarchy.edges import Edges
from boxexp.hierarchy.graph import Graph
from boxexp.metrics import F1, Predictions
from boxexp.metrics.classification import best_threshold
from boxexp.tasks.graph.splits import Split

_TEXTS_AT_ONCE = 256
_DROPOUT = 0.1


def _name(graph: Graph, node: str) -> str:
    """An id such as `hunting_dog.n.01` becomes its words."""
    return graph.labels.get(node) or re.sub(r"\.[nv]\.\d+$", "", node).replace("_", " ")


def node_texts(graph: Graph) -> list[str]:
    return [": ".join(filter(None, [_name(graph, node), graph.definitions.get(node)])) for node in graph.names]


class TextNodes(NodeEncoder):
    """A node's vector comes from its text alone, so a node that training never saw has one too.

    `make_encoder` builds a `SentenceEncoder` from a width and the texts of training. A transformer that does not train
    reads each text only once.
    """

    start: Tensor
    centre: Tensor
    spread: Tensor
    untrained: Tensor

    def __init__(self, initial: Tensor, edges: Edges, split: Split, make_encoder: Callable[..., SentenceEncoder]):
        super().__init__()
        texts = node_texts(split.graph)
        encoder = make_encoder(initial.shape[1], texts[: split.known_nodes])
        self.head, encoder.head = encoder.head, nn.Sequential()
        self._tokens, self.sparse = encoder.tokenize(texts)[0], getattr(encoder.body, "sparse", False)
        self.register_buffer("start", initial[: split.known_nodes].mean(0))

        self.encoder: SentenceEncoder | None = encoder
        with torch.no_grad():
            encoder.eval()
            self.register_buffer("untrained", self._pooled(list(range(len(texts)))), persistent=False)
            encoder.train()
        if not any(weight.requires_grad for weight in encoder.parameters()):
            self.encoder = None
        known = self.untrained[: split.known_nodes]
        self.register_buffer("centre", known.mean(0))
        self.register_buffer("spread", (known - self.centre).std().clamp(min=1e-6))

    def _pooled(self, nodes: list[int]) -> Tensor:
        assert self.encoder is not None
        parts = (nodes[first : first + _TEXTS_AT_ONCE] for first in range(0, len(nodes), _TEXTS_AT_ONCE))
        return torch.cat([self.encoder([self._tokens[node] for node in part]) for part in parts])

    def forward(self, nodes: Tensor) -> Tensor:
        pooled = self.untrained[nodes] if self.encoder is None else self._pooled(nodes.tolist())
        features = nn.functional.dropout((pooled - self.centre) / self.spread, _DROPOUT, self.training)
        return self.start + self.head(features)


def _words(text: str) -> str:
    """With a space at each end, and no final s, so that whole words match in the singular and the plural."""
    words = (word.removesuffix("s") for word in re.findall(r"[^\W_]+", text.casefold()))
    return f" {' '.join(words)} "


def text_baselines(split: Split, untrained: np.ndarray) -> dict[str, float]:
    """The test F1 of each, at the threshold that is best on validation data.

    For string match, a pair holds if the parent's name is in the child's text. The cosine is that of the encoder's
    own vectors before any training.
    """
    graph, unit = split.graph, untrained / np.linalg.norm(untrained, axis=1, keepdims=True).clip(1e-12)
    texts, names = [*map(_words, node_texts(graph))], [_words(_name(graph, node)) for node in graph.names]
    scorers: dict[str, Callable[[Edges], np.ndarray]] = {
        "string_match": lambda pairs: np.array([names[parent] in texts[child] for child, parent in pairs], float),
        "cosine": lambda pairs: np.array([unit[child] @ unit[parent] for child, parent in pairs]),
    }
    measured = {}
    for name, score in scorers.items():
        threshold = best_threshold(score(split.valid.positives), score(split.valid.negatives))
        positives, negatives = map(score, split.test or split.valid)
        measured[f"{name}_f1"] = F1()(Predictions(positives, negatives, threshold))
    return measured
