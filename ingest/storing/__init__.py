"""The copy of OSM data that a gazetteer keeps, in pages of columns that can be read by id."""
