"""The run folder: save, load, query, export."""
