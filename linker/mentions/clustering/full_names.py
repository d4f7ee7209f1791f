"""The whole name that a mention stands for, where its own words are only a form or a piece of it."""

import re
from collections import defaultdict
from collections.abc import Sequence

from geolinker.documents.model import Span
from geolinker.mentions.clustering.sites import Site
from geolinker.mentions.detection.coordination import conjuncts
from geolinker.mentions.languages.language import Language
from geolinker.mentions.lookup.adjectives import town_of
from geolinker.mentions.lookup.evidence import Evidence
from geolinker.mentions.lookup.knowledge import recognise
from geolinker.mentions.lookup.qualifiers import region_code_after

_IN_HASHTAG = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


def with_full_names(text: str, sites: Sequence[Site], evidence: Evidence | None) -> list[Site]:
    """Turussa is Turku, #CapeTown is Cape Town, and the North of "North and South Korea" is North Korea."""
    names = [site for site in sites if site.form == "name"]
    by_language: dict[Language, list[Site]] = defaultdict(list)
    for site in names:
        by_language[site.language].append(site)
    full: dict[Span | str, str] = {}
    for language, own in by_language.items():
        if language.words("endings"):
            known = recognise({site.words for site in own}, language, evidence)
            full |= {words: name.plain for words, name in known.items()}
        full.update(language.table("written_out").items())
        full |= {
            site.words: town
            for site in own
            if site.mention.adjectival and (town := town_of(site.words, language))
        }
        spans = [
            (s.mention.start, s.mention.end) for s in own if s.mention.start is not None and s.mention.end
        ]
        if text and spans:
            full |= {
                (start, end): name for start, end, name in conjuncts(text, 0, len(text), language, evidence)
            }
            full |= _regions(text, spans, language)
    return [site._replace(words=_full_name(site, full)) if site.form == "name" else site for site in sites]


def _full_name(site: Site, full: dict[Span | str, str]) -> str:
    words = full.get((site.mention.start or 0, site.mention.end or 0)) or full.get(site.words, site.words)
    return _IN_HASHTAG.sub(" ", words.replace("#", "")) if words.startswith("#") and words[1:] else words


def _regions(text: str, spans: Sequence[Span], language: Language) -> dict[Span | str, str]:
    codes = (code for _, end in spans if (code := region_code_after(text, end, language)))
    return {(code.start, code.end): code.name for code in codes}


def qualified_name(text: str, site: Site) -> str | None:
    """The name with the code that follows it, as a table's cell would have it: "London, ON"."""
    code = text and site.mention.end and region_code_after(text, site.mention.end, site.language)
    return f"{site.words}, {text[code.start : code.end]}" if code else None
