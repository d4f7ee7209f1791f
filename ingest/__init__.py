"""From OpenStreetMap data to a gazetteer."""
