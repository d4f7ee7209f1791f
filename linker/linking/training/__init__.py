"""Fit the ranker, to gold links and to examples generated from a gazetteer."""
