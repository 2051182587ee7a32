"""Benchmarks. `make bench` runs them all, and `make bench ARGS=points` one."""

import os

os.environ.setdefault("GOMP_SPINCOUNT", "3000")  # as the command does, before torch is loaded
