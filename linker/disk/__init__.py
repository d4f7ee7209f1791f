"""Finding, decoding and replacing files."""
