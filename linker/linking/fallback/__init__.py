"""Wikidata and Wikipedia, for the names that OpenStreetMap lacks."""

from geolinker.linking.fallback.resolver import WikidataFallback

__all__ = ["WikidataFallback"]
