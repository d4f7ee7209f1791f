"""Getting OSM data: extracts by URL or by Geofabrik's region names, and their diffs."""
