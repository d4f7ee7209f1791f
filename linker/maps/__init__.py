"""The map that every page shows."""
