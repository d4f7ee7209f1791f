"""Documents, their mentions, clusters and links. `reading` and `writing` pick among the `formats`."""
