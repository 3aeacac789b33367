"""Grids of runs: what to run, the workers that run it, and the cache."""
