"""Rebuilds the built-in world from public packages: `python -m recipes.world`."""
