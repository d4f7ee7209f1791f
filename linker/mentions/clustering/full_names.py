"""The whole name that a mention stands for, where its own words are only a form or a piece of it."""

import re
from collections import defaultdict
from collections.abc import Sequence

from geolinker.documents.model import Span
from geolinker.mentions.clustering.markables import Markable
from geolinker.mentions.detection.coordination import conjuncts
from geolinker.mentions.languages.language import Language
from geolinker.mentions.lookup.adjectives import town_of
from geolinker.mentions.lookup.evidence import Evidence
from geolinker.mentions.lookup.knowledge import recognise
from geolinker.mentions.lookup.region_codes import region_code_after

_IN_HASHTAG = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


def with_full_names(text: str, markables: Sequence[Markable], evidence: Evidence | None) -> list[Markable]:
    """Turussa is Turku, #CapeTown is Cape Town, and the North of "North and South Korea" is North Korea."""
    names = [markable for markable in markables if markable.form == "name"]
    by_language: dict[Language, list[Markable]] = defaultdict(list)
    for markable in names:
        by_language[markable.language].append(markable)
    full: dict[Span | str, str] = {}
    for language, own in by_language.items():
        if language.words("endings"):
            known = recognise({markable.words for markable in own}, language, evidence)
            full |= {words: name.plain for words, name in known.items()}
        full.update(language.table("written_out").items())
        full |= {
            markable.words: town
            for markable in own
            if markable.mention.adjectival and (town := town_of(markable.words, language))
        }
        spans = [
            (s.mention.start, s.mention.end) for s in own if s.mention.start is not None and s.mention.end
        ]
        if text and spans:
            full |= {
                (start, end): name for start, end, name in conjuncts(text, 0, len(text), language, evidence)
            }
            full |= _regions(text, spans, language)
    return [
        markable._replace(words=_full_name(markable, full)) if markable.form == "name" else markable
        for markable in markables
    ]


def _full_name(markable: Markable, full: dict[Span | str, str]) -> str:
    words = full.get((markable.mention.start or 0, markable.mention.end or 0)) or full.get(
        markable.words, markable.words
    )
    return _IN_HASHTAG.sub(" ", words.replace("#", "")) if words.startswith("#") and words[1:] else words


def _regions(text: str, spans: Sequence[Span], language: Language) -> dict[Span | str, str]:
    codes = (code for _, end in spans if (code := region_code_after(text, end, language)))
    return {(code.start, code.end): code.name for code in codes}


def qualified_name(text: str, markable: Markable) -> str | None:
    """The name with the code that follows it, as a table's cell would have it: "London, ON"."""
    code = text and markable.mention.end and region_code_after(text, markable.mention.end, markable.language)
    return f"{markable.words}, {text[code.start : code.end]}" if code else None
