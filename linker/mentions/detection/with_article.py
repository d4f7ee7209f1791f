"""Well-known names that their article shows to be places: "the Ganges", "the Mediterranean"."""

from collections.abc import Iterator, Sequence

from geolinker.documents.model import Span
from geolinker.mentions.detection.demonyms import is_demonym
from geolinker.mentions.detection.found import RULE_CONFIDENCE, Found, name_type_of, with_confirmed
from geolinker.mentions.languages.language import Language
from geolinker.mentions.lookup.evidence import Evidence
from geolinker.mentions.lookup.knowledge import is_everyday_word


def with_articled_names(
    text: str, passages: Sequence[Span], language: Language, evidence: Evidence | None, found: list[Found]
) -> list[Found]:
    """The mentions with these names among them. "The Missouri" is a LINE, whatever the tagger took it for."""
    articled = {name.span: name for name in _names_with_article(text, passages, language, evidence)}
    lands = language.words("lands_with_article")
    retyped = [
        mention._replace(type=articled[mention.span].type)
        if mention.span in articled and text[mention.start : mention.end] not in lands
        else mention
        for mention in found
    ]
    return with_confirmed(retyped, articled.values())


def _names_with_article(
    text: str, passages: Sequence[Span], language: Language, evidence: Evidence | None
) -> Iterator[Found]:
    """The tagger takes many for ships, firms or adjectives. Only a name that ends its phrase counts."""
    pattern = language.pattern("with_article")
    matches = [match for passage in passages for match in pattern.finditer(text, *passage)]
    known = evidence.look_up(match["name"] for match in matches) if evidence else {}
    for match in matches:
        name = match["name"]
        is_a_word = " " not in name and (is_everyday_word(name) or is_demonym(name, language))
        if name in known and known[name].kinds_with_article and not is_a_word:
            yield Found(*match.span("name"), name_type_of(known[name].kinds_with_article), RULE_CONFIDENCE)
