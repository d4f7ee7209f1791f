"""Fold away the differences of spelling that do not make a different name."""

import unicodedata


def fold(name: str) -> str:
    """The name as lower-case words with one space between them."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
