"""Retrain the shipped ranker: `python -m bench.ranker`."""
