"""Compiled loops over NumPy arrays."""
