"""Real place names, to fill sentence patterns and to tell the lexicon which words are places."""

from collections.abc import Iterator
from pathlib import Path


def named_elements(extract: Path) -> Iterator[dict[str, str]]:
    """The tags of each element that has a name."""
    import osmium

    for element in osmium.FileProcessor(extract).with_filter(osmium.filter.KeyFilter("name")):
        yield dict(element.tags)  # type: ignore[union-attr]
