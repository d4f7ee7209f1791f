"""Wikidata and Wikipedia, for the names that OpenStreetMap lacks."""

from geolinker.linking.fallback.resolver import Allowed, Fallback, WikidataFallback

__all__ = ["Allowed", "Fallback", "WikidataFallback"]
