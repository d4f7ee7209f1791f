"""Japanese nominals, which a word list finds, and the words that complete a Japanese name."""

import re
from collections.abc import Iterator
from typing import cast

from geolinker.documents.model import MentionType
from geolinker.mentions.detection.found import PLACE_NAMES, PLACE_NOMINALS, Found, name_type_of
from geolinker.mentions.languages.guessing import JAPANESE_LETTER
from geolinker.mentions.languages.language import any_of, language_of
from geolinker.mentions.languages.nouns import nouns_of
from geolinker.mentions.lookup.evidence import Evidence, Renown
from geolinker.names import rules
from geolinker.names.characters import HAN

JAPANESE = language_of("ja")

_NOUNS = nouns_of(JAPANESE)
_NOUN_LETTER = f"[{HAN}ァ-ヺー]"
_HEADS = set(filter(JAPANESE_LETTER.search, _NOUNS)) - JAPANESE.words("not_heads")
_HEAD = re.compile(
    f"(?:{any_of(_HEADS)})(?:(?!{_NOUN_LETTER}|[るっらりれ])|(?={any_of(JAPANESE.words('followers'))}))"
)
_MODIFIER = re.compile(f"(?:(?:{any_of(JAPANESE.words('leaders'))})+|[0-9０-９].)?([おご]?{_NOUN_LETTER}*)$")
_OPERATOR = re.compile(f"(?:{any_of(['ＪＲ', *(short for short, _ in rules.table('operators'))])})$")
_PART = re.compile(
    any_of(word for word in rules.listed("parts") if JAPANESE_LETTER.match(word) and word in _HEADS)
)
_FALSE_NOUNS = tuple(JAPANESE.words("false_nouns"))
_LONGEST_MODIFIER = 8


def japanese_nominals(text: str, start: int, end: int) -> Iterator[Found]:
    """Compounds that end with a noun for a place or a vehicle."""
    for head in _HEAD.finditer(text, start, end):
        modifier = _MODIFIER.search(text, max(start, head.start() - _LONGEST_MODIFIER), head.start())
        first = modifier.start(1) if modifier else head.start()
        is_compound = text[first : head.start()] not in ("", *JAPANESE.determiners)
        is_other_word = is_compound and len(head[0]) == 1 and head[0] not in JAPANESE.words("productive")
        if not is_other_word and not text.endswith(_FALSE_NOUNS, first, head.end()):
            yield Found(first, head.end(), _nominal_type(head[0]))
        start = head.end()


def _nominal_type(head: str) -> MentionType:
    noun = _NOUNS[head]
    place = f"{noun.place_class}_NOM" if noun.place_class else "LOC_OR_FAC"
    return cast(MentionType, "TRANS_NOM" if noun.sense == "vehicle" else place)


def attached_parts(text: str, found: list[Found]) -> Iterator[Found]:
    """The parts that follow their whole's name, as 境内 does in 白毫寺境内."""
    for name in found:
        if name.type in PLACE_NAMES and (part := _PART.match(text, name.end)):
            yield Found(*part.span(), _nominal_type(part[0]))


def with_known_compounds(text: str, nominals: list[Found], evidence: Evidence) -> Iterator[Found]:
    """A compound that the tagger passed over is a name after all, if the gazetteer has it: 天龍寺."""
    words = (text[nominal.start : nominal.end] for nominal in nominals)
    known = evidence.look_up(word for word in words if len(word) > 2 and word.lstrip("おご") not in _NOUNS)
    for nominal in nominals:
        place = known.get(text[nominal.start : nominal.end])
        is_name = place and place.renown != Renown.BUSINESS and nominal.type in PLACE_NOMINALS
        yield nominal._replace(type=name_type_of(place.kinds)) if place and is_name else nominal


def names_with_particle(text: str, nominals: list[Found], evidence: Evidence) -> Iterator[Found]:
    """Names of two nouns with の between them, which the gazetteer has: 哲学の道."""
    spans = [
        (first, nominal.end)
        for nominal in nominals
        if text[nominal.start - 1 : nominal.start] == "の"
        and (owner := _MODIFIER.search(text, max(0, nominal.start - _LONGEST_MODIFIER), nominal.start - 1))
        and (first := owner.start(1)) < nominal.start - 1
    ]
    known = evidence.look_up(text[start:end] for start, end in spans)
    for start, end in spans:
        if (place := known.get(text[start:end])) and place.renown != Renown.BUSINESS:
            yield Found(start, end, name_type_of(place.kinds))


def with_operators(text: str, found: list[Found]) -> list[Found]:
    """Stations with their railway's name: the corpora leave it out, but 近鉄奈良駅 is not 奈良駅."""
    extended: list[Found] = []
    for mention in sorted(found):
        start, is_station = mention.start, text[mention.end - 1] == "駅" and mention.type == "FAC_NAME"
        if is_station and (operator := _OPERATOR.search(text, max(0, start - _LONGEST_MODIFIER), start)):
            start = operator.start()
            while extended and extended[-1].end > start:
                start = min(start, extended.pop().start)
        extended.append(mention._replace(start=start))
    return extended
