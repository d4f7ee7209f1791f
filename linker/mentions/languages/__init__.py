"""What every step needs to know of a language."""
