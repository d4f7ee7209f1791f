"""The credit that goes with every export of OpenStreetMap's data."""

from msgspec.structs import replace

from geolinker.documents.model import Document

COPYRIGHT_URL = "https://www.openstreetmap.org/copyright"
CREDIT = f"© OpenStreetMap contributors, under the Open Database License (ODbL): {COPYRIGHT_URL}"


def credited(document: Document) -> Document:
    """The document with the credit as its `attribution`, unless it has one of its own."""
    return replace(document, extra={"attribution": CREDIT} | document.extra)
