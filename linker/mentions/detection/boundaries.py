"""Mend where mentions begin and end, where the corpora teach otherwise or a known name says so."""

from collections.abc import Iterator

from geolinker.mentions.detection.found import (
    PLACE_NAMES,
    PLACE_NOMINALS,
    Found,
    name_type,
)
from geolinker.mentions.languages.language import Language
from geolinker.mentions.lookup.evidence import key_of
from geolinker.mentions.lookup.knowledge import world_rank
from geolinker.mentions.ranks import (
    TOWN_RANK,
)
from geolinker.names.generics import split_generic

_REACH = 40  # characters


def with_mended_boundaries(text: str, found: list[Found], language: Language) -> list[Found]:
    """`found` are in order, and so are the results."""
    for mend in (
        with_endings,
        _with_full_stops,
        _taken_apart,
        _put_together,
        _with_beginnings,
        _as_features,
        _with_descriptions,
    ):
        found = list(mend(text, found, language))
    return found


def with_endings(text: str, found: list[Found], language: Language) -> list[Found]:
    """Names with the generic word that follows in lower case: "Voss station" is one mention."""
    joined: list[Found] = []
    for mention in found:
        name = joined[-1] if joined and joined[-1].type == "LOC_NAME" else None
        is_ending = text[mention.start : mention.end] in language.words("name_endings")
        if name and is_ending and text[name.end : mention.start] == " ":
            joined[-1] = name._replace(end=mention.end, type=name_type(mention.type.partition("_")[0]))
        else:
            joined.append(mention)
    return joined


def _with_full_stops(text: str, found: list[Found], language: Language) -> Iterator[Found]:
    """The tagger leaves out the last one of "EE. UU."."""
    acronyms = language.words("acronyms")
    for mention in found:
        is_cut = text.startswith(".", mention.end) and text[mention.start : mention.end + 1] in acronyms
        yield mention._replace(end=mention.end + 1) if is_cut else mention


def _with_beginnings(text: str, found: list[Found], language: Language) -> Iterator[Found]:
    """Names with the generic word before them, which the corpora leave out: "Schloss Vaduz"."""
    reached = 0
    for mention in found:
        before = text[max(reached, mention.start - _REACH) : mention.start]
        word = before.removesuffix(" ").rpartition(" ")[2]
        if mention.type in PLACE_NAMES and word in language.words("name_beginnings") and before.endswith(" "):
            mention = mention._replace(start=mention.start - len(word) - 1, type="FAC_NAME")
        yield mention
        reached = mention.end


def feature_start(text: str, start: int, language: Language) -> int:
    """Where a name begins, with any words such as "Gulf of" before it."""
    opening = language.pattern("feature_of").search(text, max(0, start - _REACH), start)
    return opening.start() if opening else start


def _as_features(text: str, found: list[Found], language: Language) -> list[Found]:
    """The Gulf of Corinth is not Corinth, even where no gazetteer has it."""
    whole: list[Found] = []
    for mention in found:
        start = feature_start(text, mention.start, language) if mention.type == "LOC_NAME" else mention.start
        while whole and whole[-1].start >= start:  # "Gulf" may be a mention too
            whole.pop()
        is_taken = whole and whole[-1].end > start
        whole.append(mention if is_taken else mention._replace(start=start))
    return whole


def _taken_apart(text: str, found: list[Found], language: Language) -> Iterator[Found]:
    """Two known names that the tagger took for one: "Melbourne-Devonport", "China's Hunan"."""
    for mention in found:
        joint = mention.type == "LOC_NAME" and language.pattern("joint").search(
            text, mention.start, mention.end
        )
        if joint and not world_rank(text[mention.start : mention.end]):
            halves = [mention._replace(end=joint.start()), mention._replace(start=joint.end())]
            if all(_is_town(text[half.start : half.end]) for half in halves):
                yield from halves
                continue
        yield mention


def _is_town(name: str) -> bool:
    """Or any larger place, perhaps with its generic word."""
    return max(world_rank(name), world_rank(split_generic(key_of(name))[0])) >= TOWN_RANK


def _put_together(text: str, found: list[Found], language: Language) -> list[Found]:
    """One well-known name that the tagger took for two: "Antigua and Barbuda"."""
    joiners = language.words("conjunctions") | {"", "-"}
    joined: list[Found] = []
    for mention in found:
        last = joined[-1] if joined and joined[-1].type == mention.type == "LOC_NAME" else None
        is_beside = last and text[last.end : mention.start].strip() in joiners
        if (
            last
            and is_beside
            and language.is_spaced
            and world_rank(text[last.start : mention.end]) > TOWN_RANK
        ):
            joined[-1] = last._replace(end=mention.end, confidence=max(last.confidence, mention.confidence))
        else:
            joined.append(mention)
    return joined


def _with_descriptions(text: str, found: list[Found], language: Language) -> Iterator[Found]:
    """Nominals with the adjectives that may be their name in translation: "the old wooden bridge"."""
    reached = 0
    for mention in found:
        before = max(reached, mention.start - _REACH), mention.start
        described = mention.type in PLACE_NOMINALS and language.pattern("description").search(text, *before)
        yield mention._replace(start=described.start(1)) if described else mention
        reached = mention.end
