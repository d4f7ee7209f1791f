"""brat standoff: a `.txt` file and an `.ann` file for each document."""

from geolinker.documents.formats.brat.reading import read
from geolinker.documents.formats.brat.writing import write

__all__ = ["read", "write"]
