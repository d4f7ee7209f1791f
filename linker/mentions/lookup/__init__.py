"""What the gazetteer and the lexicon say of some words."""
