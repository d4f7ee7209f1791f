"""Fit the ranker to gold links."""
