"""Storylines, event mentions, identity labels and event coreference."""
