"""News articles to storylines."""
