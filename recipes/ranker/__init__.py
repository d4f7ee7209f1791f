"""Retrain the shipped ranker: `python -m recipes.ranker`."""
