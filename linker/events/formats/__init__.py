"""Event corpora as files."""
