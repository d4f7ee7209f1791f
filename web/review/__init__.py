"""Reviewing a corpus: projects, each annotator's edits, adjudication and export. Nothing here knows Flask."""
