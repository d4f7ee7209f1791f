"""Which places a mention may refer back to, each with the features that a linear model weighs."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from geolinker.documents.model import Document, Mention, merged_type
from geolinker.documents.segments import paragraphs_of, sentences_of
from geolinker.mentions.evidence import key_of
from geolinker.mentions.language import JAPANESE_LETTER
from geolinker.mentions.referents import Referent
from geolinker.mentions.vocabulary import Noun, head_noun, listed, pattern
from geolinker.mentions.wording import determiner, is_plural

DESCRIBING = ("copula", "inverted_copula", "apposition")

_BETWEEN = {
    name: pattern("between", name)
    for name in ("adjacent", "bracket", "naming", *DESCRIBING, "of", "or", "list", "within")
}
_AFTER_TOPIC = pattern("after_topic")
_AFTER_PREDICATE = pattern("after_predicate")
_LONGEST_GAP = 140
_READING = re.compile(r"[ぁ-ゖー・\s]+")
_PLURAL_PRONOUNS = frozenset(listed("plural_pronouns"))
_GROUP_OF_SENSE = {
    **dict.fromkeys(("city", "town", "village"), "settlement"),
    **dict.fromkeys(("country", "state", "county", "district", "ward", "island"), "division"),
    "area": "area",
}
_ALIKE = 60  # per cent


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


class Choice(NamedTuple):
    """`referent` is None for a place not mentioned before. `other` is the position of its nearest mention."""

    referent: Referent | None
    features: list[str]
    other: int = -1
    between: str = ""


def sites_of(document: Document, mentions: Sequence[Mention]) -> list[Site]:
    text = document.text or ""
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


def _script(words: str) -> str:
    if _READING.fullmatch(words):
        return "reading"
    return "japanese" if JAPANESE_LETTER.search(words) else "other"


def _bucket(number: int) -> int:
    return min(number.bit_length(), 4)


def _group(noun: Noun | None) -> str:
    """Senses pooled, since few of them are common enough to learn a weight for."""
    if noun is None:
        return "unknown"
    return _GROUP_OF_SENSE.get(noun.sense) or noun.place_class or noun.sense


def _kind_of_mention(site: Site) -> str:
    if site.form == "nominal":
        return f"nominal {site.determiner} {'ja' if JAPANESE_LETTER.search(site.words) else 'en'}"
    return site.form


def new_place(site: Site) -> Choice:
    """The choice of no antecedent."""
    if site.form == "name":
        return Choice(None, [f"new name {_script(site.words)}"])
    kind = _kind_of_mention(site)
    if site.form == "deictic":
        return Choice(None, ["new deictic", f"new deictic {site.head}"])
    sense = site.noun.sense if site.noun else f"unknown {kind[-2:]}"
    features = [f"new {kind}", f"new {kind} {site.role}", f"new {sense}", f"new plural {site.is_plural}"]
    return Choice(None, [*features, f"new {site.determiner}", f"new compound {' ' in site.words}"])


def other_names(
    text: str, sites: Sequence[Site], position: int, own: Referent, earlier: Referent
) -> Iterator[Choice]:
    """An earlier name in the sentence, where this one may be its reading, translation or nickname."""
    site, other = sites[position], sites[earlier.members[-1]]
    gap = between(text, other, site)
    classes = {own.place_class, earlier.place_class} - {"UNK"}
    script = _script(site.words)
    is_alike = ratio(key_of(site.words), key_of(other.words)) >= _ALIKE
    is_foreign = script != "japanese" and script != _script(other.words)
    # "Vaduz (Liechtenstein)" and "Nara or Kyoto" are two places, so brackets alone are not enough.
    gaps = ("bracket", "list") if is_foreign else ("bracket", "or") if is_alike else ()
    if gap in ("naming", *gaps) and (len(classes) < 2 or is_foreign):
        features = [f"alias {gap}", f"alias {gap} {script}", f"alias alike {is_alike}"]
        yield Choice(earlier, features, earlier.members[-1], gap)


def _fit(site: Site, referent: Referent) -> str:
    """How well a nominal suits a place: "head", "sense", "kind", "unknown" or "clash"."""
    classes = {site.place_class, referent.place_class} - {"UNK"}
    if site.head in referent.heads:
        return "head"
    if site.noun is None or site.noun.sense == "anything":
        return "clash" if len(classes) > 1 and site.noun is None else "unknown"
    if len(classes) > 1 and site.noun != referent.noun:
        return "clash"
    if site.noun == referent.noun:
        return "sense"
    if referent.kinds:
        return "clash" if site.noun.kinds.isdisjoint(referent.kinds) else "kind"
    return "unknown"


def antecedent(
    text: str, sites: Sequence[Site], position: int, referent: Referent, rank: int, is_passed: bool
) -> Iterator[Choice]:
    """The choice of this place for a nominal or deictic, unless its kind rules it out.

    `rank` counts the places mentioned since, and `is_passed` says that one of them is of the same sort.
    """
    site, last = sites[position], referent.members[-1]
    other, first = sites[last], sites[referent.members[0]]
    gap = between(text, other, site)
    fit = _fit(site, referent) if site.form == "nominal" else "deictic"
    if fit == "clash" and gap not in DESCRIBING and not (site.role == "predicate" and referent.is_topic):
        return
    kind = _kind_of_mention(site)
    group = _group(site.noun)
    named = "named" if referent.is_named else "unnamed"
    distance = _bucket(site.sentence - other.sentence)
    features = [
        f"{fit} {named}",
        f"{fit} {site.determiner}",
        f"{fit} {named} {group}",
        f"{fit} distance {distance}",
        f"{site.form} rank {_bucket(rank)}",
        f"{site.form} same paragraph {site.paragraph == other.paragraph}",
        f"{site.form} seen {_bucket(len(referent.members))} {named}",
        f"{site.form} first {referent.members[0] == 0} {named}",
        f"{site.form} after {other.form} {other.role}",
        f"{site.form} plural {site.is_plural} {referent.is_plural}",
        f"{kind} {site.role} topic {referent.is_topic}",
        f"{site.role} topic {referent.is_topic} distance {min(distance, 2)} opens {first.sentence == 1}",
        f"{fit} {group} seen {_bucket(len(referent.members))} topic {referent.is_topic}",
        f"{site.form} {site.determiner} beside {first.form} {min(distance, 2)}",
        f"{fit} {named} passed {is_passed}",
        f"same words {site.words.lower() == other.words.lower()} {site.form} {' ' in site.words}",
    ]
    if site.form == "deictic":
        features += [
            f"{site.head} distance {distance}",
            f"{site.head} after {other.role} topic {referent.is_topic}",
        ]
    if gap:
        features += [f"{site.form} after {gap}", f"{kind} after {gap} {other.form}"]
    yield Choice(referent, features, last, gap)


def following_name(text: str, sites: Sequence[Site], position: int, referent: Referent) -> Iterator[Choice]:
    """The choice of the name that comes next, as in "the town of Vaduz" or "the capital is Vaduz"."""
    site = sites[position]
    gap = between(text, site, sites[position + 1])
    fit = _fit(site, referent) if site.form == "nominal" else "deictic"
    if gap not in ("", "far", "within") and fit != "clash":
        group = _group(site.noun)
        features = [
            f"before {gap}",
            f"before {fit}",
            f"before {gap} {group}",
            f"before {gap} {_kind_of_mention(site)}",
        ]
        yield Choice(referent, features, position + 1, gap)
