"""Applying changes: where they belong, what they touch, and the rows that then differ."""
