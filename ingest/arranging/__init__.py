"""From elements to places: which are the same, and what contains each."""
