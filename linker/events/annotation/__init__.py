"""Votes on event identity, and the labels that follow from them."""
