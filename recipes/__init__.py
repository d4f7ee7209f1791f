"""Recipes that rebuild the shipped data."""
