"""The stored places, and search by name and by position."""
