"""One normalisation of place names, for the index and for queries."""
