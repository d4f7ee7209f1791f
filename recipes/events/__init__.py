"""Recipes of the event models."""
