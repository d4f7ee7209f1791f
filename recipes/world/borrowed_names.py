"""Alternate names that are another place's own name, and so seldom mean the place that lists them."""

from collections import defaultdict
from collections.abc import Sequence

from geolinker.kinds import Kind
from recipes.world.fame import interests
from recipes.world.names import LANGUAGES, is_part, is_variant, key_of
from recipes.world.place_builder import PlaceBuilder

# In `log_interest`: a town of 10,000 people, and a city of 100,000.
_NOTABLE, _GREAT = 0.8, 2.0

Owners = dict[str, list[PlaceBuilder]]  # by the key of their name


def demote_borrowed_names(places: Sequence[PlaceBuilder]) -> None:
    interest = dict(zip(places, interests(places), strict=True))
    owners = defaultdict(list)
    for place in places:
        if interest[place] >= _NOTABLE and place.kind is not Kind.AIRPORT:
            for name in {place.name, *place.names.get("name:en", ())[:1]}:
                owners[key_of(name)].append(place)
    for place in places:
        if place.kind is Kind.COUNTRY:
            _drop_rare_translations(place, owners)
        elif "alt_name" in place.names:
            _demote_alternates(place, owners, interest)


def _demote_alternates(place: PlaceBuilder, owners: Owners, interest: dict[PlaceBuilder, float]) -> None:
    """A borrowed name becomes an `old_name`, which the linker tries last.

    A great place would win even so, and loses the name, unless it is a spelling of its own and the owner is
    lesser ("Marseilles"). A short form ("Rio") and a listed former name ("Madras") stay.
    """
    listed = set(map(key_of, place.listed_names))
    for name in list(place.names["alt_name"]):
        rivals = [owner for owner in owners.get(key_of(name), ()) if owner is not place]
        if not rivals or key_of(name) in listed or is_part(name, place.name):
            continue
        is_spelling = is_variant(place.name, name)
        if is_spelling and any(division.whole in rivals for division in place.divisions):
            continue
        place.remove("alt_name", name)
        best_rival = max(interest[rival] for rival in rivals)
        if interest[place] < min(_GREAT, best_rival) or (is_spelling and best_rival < _GREAT):
            place.add("old_name", name)


def _drop_rare_translations(country: PlaceBuilder, owners: Owners) -> None:
    """Countries are named in every language, and Fiji is "Fuji" in one."""
    for tag, names in list(country.names.items()):
        if tag.startswith("name:") and tag.removeprefix("name:") not in LANGUAGES:
            for name in list(names):
                rivals = owners.get(key_of(name), ())
                if rivals and all(rival.country != country.country for rival in rivals):
                    country.remove(tag, name)
