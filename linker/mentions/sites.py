"""Each mention where it stands in the text, and what stands between two of them."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from geolinker.documents.model import Document, Mention, merged_type
from geolinker.documents.segments import paragraphs_of, sentences_of
from geolinker.mentions.evidence import key_of
from geolinker.mentions.vocabulary import Noun, head_noun, listed, pattern
from geolinker.mentions.wording import determiner, is_plural
from geolinker.names.splitting import is_part

DESCRIBING = ("copula", "inverted_copula", "apposition")

_BETWEEN = {
    name: pattern("between", name)
    for name in ("adjacent", "bracket", "naming", *DESCRIBING, "of", "or", "list", "within")
}
_AFTER_TOPIC = pattern("after_topic")
_AFTER_PREDICATE = pattern("after_predicate")
_LONGEST_GAP = 140
_PLURAL_PRONOUNS = frozenset(listed("plural_pronouns"))


class Site(NamedTuple):
    """A mention where it stands. `form` is "name", "nominal" or "deictic"."""

    mention: Mention
    words: str
    form: str
    place_class: str
    sentence: int
    paragraph: int
    noun: Noun | None = None
    head: str = ""
    determiner: str = ""
    role: str = "other"  # or "topic" or "predicate"
    is_plural: bool = False
    is_part: bool = False  # of some larger place: "courtyard", 本堂


def sites_of(document: Document, text: str, mentions: Sequence[Mention]) -> list[Site]:
    """`text` is the document's, as prose."""
    sentences, paragraphs = (sorted(start for start, _ in f(document)) for f in (sentences_of, paragraphs_of))
    sites = []
    for position, mention in enumerate(mentions):
        words = document.text_of(mention) or ""
        start, end = mention.start, mention.end
        form = "deictic" if mention.type == "DEICTIC" else "name" if mention.is_name else "nominal"
        sentence = position if start is None or not sentences else bisect_right(sentences, start)
        paragraph = bisect_right(paragraphs, start or 0)
        site = Site(mention, words, form, merged_type([mention]), sentence, paragraph)
        if text and start is not None and end is not None:
            sites.append(_read(site, text, start, end))
        else:
            sites.append(_read(site, words, 0, len(words)))
    return sites


def _read(site: Site, text: str, start: int, end: int) -> Site:
    is_topic = _AFTER_TOPIC.match(text, end, end + _LONGEST_GAP)
    role = "topic" if is_topic else "predicate" if _AFTER_PREDICATE.match(text, end, end + 12) else "other"
    head = site.words.lower().rpartition(" ")[2].lstrip("おご")
    if site.form == "name":
        return site._replace(role=role, head=head, is_plural=is_plural(site.words))
    if site.form == "deictic":
        return site._replace(role=role, head=head, is_plural=head in _PLURAL_PRONOUNS)
    noun = head_noun(site.words)
    return site._replace(
        role=role,
        noun=noun,
        head=head,
        determiner=determiner(text, start, end),
        is_plural=is_plural(site.words),
        is_part=is_part(key_of(site.words)),
    )


def between(text: str, first: Site, second: Site) -> str:
    """The name of the pattern that the words between two mentions match, if they share a sentence."""
    start, end = first.mention.end, second.mention.start
    if not text or start is None or end is None or first.sentence != second.sentence:
        return ""
    if 0 <= end - start <= _LONGEST_GAP:
        gap = text[start:end]
        return next((name for name, words in _BETWEEN.items() if words.fullmatch(gap)), "far")
    return "far"
