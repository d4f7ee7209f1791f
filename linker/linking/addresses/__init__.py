"""Positions that have no name of their own: addresses, crossings, offsets and coordinates."""
