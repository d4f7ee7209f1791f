"""Which places a mention may refer back to, each with the features that a linear model weighs."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from geolinker.mentions.clustering.referents import Referent
from geolinker.mentions.clustering.sites import DESCRIBING, Site, between
from geolinker.mentions.languages.guessing import JAPANESE_LETTER
from geolinker.mentions.languages.nouns import Noun, nouns_of
from geolinker.mentions.lookup.evidence import key_of
from geolinker.names.characters import HAN

_READING = re.compile(r"[ぁ-ゖー・\s]+")
_COMPOUND = re.compile(f"[{HAN}]{{3,}}")
_GROUP_OF_SENSE = {
    **dict.fromkeys(("city", "town", "village"), "settlement"),
    **dict.fromkeys(("country", "state", "county", "district", "ward", "island"), "division"),
    "area": "area",
}
_ALIKE = 60  # per cent


class Choice(NamedTuple):
    """`referent` is None for a place not mentioned before. `other` is the position of its nearest mention."""

    referent: Referent | None
    features: list[str]
    other: int = -1
    between: str = ""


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


def _is_distinct(site: Site, referent: Referent) -> bool:
    """A part is not its whole, and a bare compound such as 観音寺 is no other temple.

    But a name that ends with the same words may be meant: Brandenburg Gate is "the gate".
    """
    if not referent.is_named:  # Japanese parts have the sense of their whole, as 天守閣 has that of 城
        return referent.is_part and not site.is_part and not site.words.isascii()
    is_facility = site.noun is not None and site.noun.place_class == "FAC"
    is_bare = site.determiner == "bare" and site.role != "predicate"
    is_compound = (
        is_facility
        and is_bare
        and site.head not in nouns_of(site.language)
        and bool(_COMPOUND.fullmatch(site.head))
    )
    return (site.is_part or is_compound) and not any(
        head.endswith(key_of(site.head)) for head in referent.heads
    )


def _fit(site: Site, referent: Referent) -> str:
    """How well a nominal suits a place: "head", "sense", "kind", "unknown" or "clash"."""
    classes = {site.place_class, referent.place_class} - {"UNK"}
    if site.head in referent.heads:
        return "head"
    if _is_distinct(site, referent):
        return "clash"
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
