"""Graphs, closures, splits and the pairs that training sees."""
