"""Pairs of sentences, labelled by whether the first entails the second."""

from boxexp.data.entailment.reading import SentencePairs, read_pairs
from boxexp.data.entailment.splits import SentenceSplit, load_sentences

__all__ = ["SentencePairs", "SentenceSplit", "load_sentences", "read_pairs"]
