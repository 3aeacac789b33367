"""Proved lower bounds on the sum of distances, and published numbers read against them."""
