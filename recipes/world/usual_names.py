"""Which of a place's names are its own language's, and which is shown in English."""

from collections.abc import Iterable

from geolinker.kinds import DIVISIONS, LARGE_DIVISIONS, Kind
from recipes.world.names import is_part, is_variant, key_of
from recipes.world.place_builder import PlaceBuilder
from recipes.world.sources import Row

# By GeoNames' code: the states whose places are named in another language than their country's first.
_STATE_LANGUAGES = {
    **dict.fromkeys(("CH.GE", "CH.VD", "CH.NE", "CH.JU", "BE.WAL", "CA.10"), "fr"),
    **dict.fromkeys(("CH.FR", "CH.VS"), "fr de"),
    **dict.fromkeys(("ES.56", "ES.07", "ES.60"), "ca es"),
    "CH.TI": "it", "BE.BRU": "fr nl", "ES.59": "eu es", "ES.58": "gl es", "IT.17": "it de",
}  # fmt: skip
_WRITTEN_AS = {"no": "no nb", "lb": "lb fr"}


def own_languages(country: Row, state: str) -> list[str]:
    first = country["languages"].partition(",")[0].partition("-")[0]
    return _STATE_LANGUAGES.get(state, _WRITTEN_AS.get(first, first)).split()


def make_official(place: PlaceBuilder, languages: Iterable[str]) -> None:
    """Its name in its own language is no translation: English text writes "Milano" too."""
    for language in languages:
        if language != "en":
            place.add("official_name", *place.names.get(f"name:{language}", ()))


def put_usual_english_first(place: PlaceBuilder) -> None:
    """The first `name:en` is the one that is shown."""
    english = place.names.get("name:en")
    if not english or place.kind not in DIVISIONS:
        return
    is_usual = place.kind is not Kind.COUNTRY and _is_more_usual(english[0], place)
    place.put_first("name:en", english[0] if is_usual else place.name)


def _is_more_usual(english: str, place: PlaceBuilder) -> bool:
    """Not if it is a title ("Osaka Prefecture"), a stricter spelling ("Tūnis") or a former name ("Amoy")."""
    name = place.name
    if english in place.names.get("old_name", ()):
        return False
    if english in place.listed_names:
        return True
    if key_of(english) == key_of(name):
        return english.isascii() and not name.isascii()
    if is_part(name, english):
        return False
    if is_part(english, name):
        return place.kind not in LARGE_DIVISIONS
    if is_variant(name, english):
        return english.isascii() or not name.isascii()
    others = [names[0] for tag, names in place.names.items() if tag.startswith("name:") and tag != "name:en"]
    agreeing = sum(is_variant(english, other) for other in others)
    return agreeing > max(1, sum(is_variant(name, other) for other in others) / 2)
