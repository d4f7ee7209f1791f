"""The history of the gazetteer's schema."""
