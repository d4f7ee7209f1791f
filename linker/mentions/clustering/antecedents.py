"""Which places a mention may refer back to, each with the features that a linear model weighs."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from geolinker.mentions.clustering.markables import DESCRIBING, Markable, between
from geolinker.mentions.clustering.referents import Referent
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
_BUCKET_STARTS = (1, 2, 4, 8)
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
    """From 0 for none to 4 for eight or more."""
    return bisect_right(_BUCKET_STARTS, number)


def _group(noun: Noun | None) -> str:
    """Senses pooled, since few of them are common enough to learn a weight for."""
    if noun is None:
        return "unknown"
    return _GROUP_OF_SENSE.get(noun.sense) or noun.place_class or noun.sense


def _language(markable: Markable) -> str:
    """The weights tell only Japanese from the rest."""
    return "ja" if JAPANESE_LETTER.search(markable.words) else "en"


def _kind_of_mention(markable: Markable) -> str:
    if markable.form == "nominal":
        return f"nominal {markable.determiner} {_language(markable)}"
    return markable.form


def new_place(markable: Markable) -> Choice:
    """The choice of no antecedent."""
    if markable.form == "name":
        return Choice(None, [f"new name {_script(markable.words)}"])
    kind = _kind_of_mention(markable)
    if markable.form == "deictic":
        return Choice(None, ["new deictic", f"new deictic {markable.head}"])
    sense = markable.noun.sense if markable.noun else f"unknown {_language(markable)}"
    features = [
        f"new {kind}",
        f"new {kind} {markable.role}",
        f"new {sense}",
        f"new plural {markable.is_plural}",
    ]
    return Choice(None, [*features, f"new {markable.determiner}", f"new compound {' ' in markable.words}"])


def other_names(
    text: str, markables: Sequence[Markable], position: int, own: Referent, earlier: Referent
) -> Iterator[Choice]:
    """An earlier name in the sentence, where this one may be its reading, translation or nickname."""
    markable, other = markables[position], markables[earlier.members[-1]]
    gap = between(text, other, markable)
    classes = {own.place_class, earlier.place_class} - {"UNK"}
    script = _script(markable.words)
    is_alike = ratio(key_of(markable.words), key_of(other.words)) >= _ALIKE
    is_foreign = script != "japanese" and script != _script(other.words)
    # "Vaduz (Liechtenstein)" and "Nara or Kyoto" are two places, so brackets alone are not enough.
    gaps = ("bracket", "list") if is_foreign else ("bracket", "or") if is_alike else ()
    if gap in ("naming", *gaps) and (len(classes) < 2 or is_foreign):
        features = [f"alias {gap}", f"alias {gap} {script}", f"alias alike {is_alike}"]
        yield Choice(earlier, features, earlier.members[-1], gap)


def _is_distinct(markable: Markable, referent: Referent) -> bool:
    """A part is not its whole, and a bare compound such as 観音寺 is no other temple.

    But a name that ends with the same words may be meant: Brandenburg Gate is "the gate".
    """
    if not referent.is_named:  # Japanese parts have the sense of their whole, as 天守閣 has that of 城
        return referent.is_part and not markable.is_part and not markable.words.isascii()
    is_facility = markable.noun is not None and markable.noun.place_class == "FAC"
    is_bare = markable.determiner == "bare" and markable.role != "predicate"
    is_compound = (
        is_facility
        and is_bare
        and markable.head not in nouns_of(markable.language)
        and bool(_COMPOUND.fullmatch(markable.head))
    )
    return (markable.is_part or is_compound) and not any(
        head.endswith(key_of(markable.head)) for head in referent.heads
    )


def _fit(markable: Markable, referent: Referent) -> str:
    """How well a nominal suits a place: "head", "sense", "kind", "unknown" or "clash"."""
    classes = {markable.place_class, referent.place_class} - {"UNK"}
    if markable.head in referent.heads:
        return "head"
    if _is_distinct(markable, referent):
        return "clash"
    if markable.noun is None or markable.noun.sense == "anything":
        return "clash" if len(classes) > 1 and markable.noun is None else "unknown"
    if len(classes) > 1 and markable.noun != referent.noun:
        return "clash"
    if markable.noun == referent.noun:
        return "sense"
    if referent.kinds:
        return "clash" if markable.noun.kinds.isdisjoint(referent.kinds) else "kind"
    return "unknown"


def antecedent(
    text: str, markables: Sequence[Markable], position: int, referent: Referent, rank: int, is_passed: bool
) -> Iterator[Choice]:
    """The choice of this place for a nominal or deictic, unless its kind rules it out.

    `rank` counts the places mentioned since, and `is_passed` says that one of them is of the same sort.
    """
    markable, last = markables[position], referent.members[-1]
    other, first = markables[last], markables[referent.members[0]]
    gap = between(text, other, markable)
    fit = _fit(markable, referent) if markable.form == "nominal" else "deictic"
    if fit == "clash" and gap not in DESCRIBING and not (markable.role == "predicate" and referent.is_topic):
        return
    kind = _kind_of_mention(markable)
    group = _group(markable.noun)
    named = "named" if referent.is_named else "unnamed"
    distance = _bucket(markable.sentence - other.sentence)
    features = [
        f"{fit} {named}",
        f"{fit} {markable.determiner}",
        f"{fit} {named} {group}",
        f"{fit} distance {distance}",
        f"{markable.form} rank {_bucket(rank)}",
        f"{markable.form} same paragraph {markable.paragraph == other.paragraph}",
        f"{markable.form} seen {_bucket(len(referent.members))} {named}",
        f"{markable.form} first {referent.members[0] == 0} {named}",
        f"{markable.form} after {other.form} {other.role}",
        f"{markable.form} plural {markable.is_plural} {referent.is_plural}",
        f"{kind} {markable.role} topic {referent.is_topic}",
        f"{markable.role} topic {referent.is_topic} distance {min(distance, 2)} opens {first.sentence == 1}",
        f"{fit} {group} seen {_bucket(len(referent.members))} topic {referent.is_topic}",
        f"{markable.form} {markable.determiner} beside {first.form} {min(distance, 2)}",
        f"{fit} {named} passed {is_passed}",
        f"same words {markable.words.lower() == other.words.lower()} {markable.form} {' ' in markable.words}",
    ]
    if markable.form == "deictic":
        features += [
            f"{markable.head} distance {distance}",
            f"{markable.head} after {other.role} topic {referent.is_topic}",
        ]
    if gap:
        features += [f"{markable.form} after {gap}", f"{kind} after {gap} {other.form}"]
    yield Choice(referent, features, last, gap)


def following_name(
    text: str, markables: Sequence[Markable], position: int, referent: Referent
) -> Iterator[Choice]:
    """The choice of the name that comes next, as in "the town of Vaduz" or "the capital is Vaduz"."""
    markable = markables[position]
    gap = between(text, markable, markables[position + 1])
    fit = _fit(markable, referent) if markable.form == "nominal" else "deictic"
    if gap not in ("", "far", "within") and fit != "clash":
        group = _group(markable.noun)
        features = [
            f"before {gap}",
            f"before {fit}",
            f"before {gap} {group}",
            f"before {gap} {_kind_of_mention(markable)}",
        ]
        yield Choice(referent, features, position + 1, gap)
