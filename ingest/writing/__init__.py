"""From places to the rows of a store."""
