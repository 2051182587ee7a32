"""A hierarchy as a graph: its closure, its exact boxes, and the readers of its files."""
