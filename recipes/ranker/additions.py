"""A place's name with other words around it: its town, a part of it, or a house number."""

from geolinker.gazetteer.records import Place
from geolinker.kinds import DIVISIONS, LOCATIONS, QUARTERS, SETTLEMENTS, Kind, kinds
from geolinker.linking.kind_fit import HAS_PARTS, IS_CONTAINER
from geolinker.names.characters import UNSPACED
from geolinker.names.folding import fold
from geolinker.names.generics import SENSES, split_generic
from geolinker.names.indexing import Role
from recipes.ranker.region import state_and_country
from recipes.ranker.rewording import with_other_words
from recipes.ranker.variants import core_name, with_typo
from recipes.ranker.writer import TOWNS_AND_ABOVE, Naming, Writer, generic_word, sense_for, words

_MADE_UP_PARTS = ("Blue Room Grill", "Sunrise Kiosk", "Heritage Collection")
_MADE_UP_JAPANESE_PARTS = ("みどりの森", "ふれあい館", "七福亭")
_ONE_TO_A_TOWN = kinds("church castle station airport zoo")


def qualified(writer: Writer, place: Place, name: str) -> Naming | None:
    if not place.divisions:
        return None
    random = writer.random
    outer = (
        random.choice([*place.divisions, *state_and_country(place)])
        if random.random() < 0.9
        else "Old Quarry Side"
    )
    if place.kind not in TOWNS_AND_ABOVE | {Kind.HAMLET} and random.random() < 0.3:
        towns = [
            p.name
            for p in writer.region.draw_near(random, place, 60, 8)
            if p.kind in SETTLEMENTS | QUARTERS and p != place
        ]
        outer = towns[0] if towns else outer
    if random.random() < 0.1:
        name = (with_typo(writer, place, name) or Naming(name, place)).name
    if UNSPACED.search(name) and UNSPACED.search(outer):
        forms = [outer + name, outer + name, f"{outer}の{name}", f"{name}（{outer}）"]
    else:
        forms = [
            *[f"{name}, {outer}"] * 3,
            f"{name} ({outer})",
            f"{name} {outer}",
            f"{name}, {outer}, {place.divisions[-1]}",
            f"{name} in {outer}",
            f"{name} - {outer}",
        ]
    return Naming(random.choice(forms), place, is_bare=split_generic(fold(name))[1] is None)


def with_part(writer: Writer, place: Place, name: str) -> Naming | None:
    if not HAS_PARTS[place.kind]:
        return None
    random, is_japanese = writer.random, bool(UNSPACED.search(name))
    if place.kind == Kind.STATION and not split_generic(fold(name))[1]:
        name += "駅" if is_japanese else " Station"
    is_known = random.random() < 0.8 or not IS_CONTAINER[place.kind]
    made_up = _MADE_UP_JAPANESE_PARTS if is_japanese else _MADE_UP_PARTS
    part = random.choice(words("parts", is_japanese) if is_known else made_up)
    if is_japanese:
        return Naming(name + random.choice(["", "", " ", "の"]) + part, place, "PART_OF")
    forms = [f"{name} {part}", f"{name} {part} 2", f"{name}'s {part}", f"the {part} of {name}"]
    return Naming(random.choice(forms), place, "PART_OF")


def with_side(writer: Writer, place: Place, name: str) -> Naming | None:
    if place.kind not in TOWNS_AND_ABOVE:
        return None
    random, is_japanese = writer.random, bool(UNSPACED.search(name))
    which = random.choice(["modifiers", "modifiers", "fillers", *([] if is_japanese else ["directions"] * 2)])
    word = random.choice(words(which, is_japanese))
    name = name + word if is_japanese else f"{random.choice([word, word.title()])} {name}"
    if which == "directions" and writer.region.population(place) < 200_000:
        return Naming(name, None)
    return Naming(name, place, "MATCH" if which == "fillers" else "PART_OF", is_bare=True)


def in_address(writer: Writer, place: Place, name: str) -> Naming | None:
    random = writer.random
    if place.id in writer.gaps.removed:  # the answer would then be its town, and not NOT_FOUND
        return None
    number = random.randrange(1, 400)
    town = f", {random.choice(place.divisions[:2])}" if place.divisions and random.random() < 0.6 else ""
    if place.kind == Kind.STREET:
        return Naming(random.choice([f"{number} {name}", f"{name} {number}"]) + town, place, "PART_OF")
    if random.random() < 0.7 and place.kind not in QUARTERS:
        return None
    if place.kind in QUARTERS and UNSPACED.search(name):
        return Naming(f"{''.join(place.divisions[-2::-1])}{name}{number % 9 + 1}-{number}", place, "PART_OF")
    if place.kind in SETTLEMENTS:
        if UNSPACED.search(name):
            return Naming(f"{''.join(place.divisions[-2::-1])}{name}楓見台{number}-3", place, "PART_OF")
        street = random.choice([f"{number} Larkhaven Road", f"Erlenriedweg {number}"])
        if random.random() < 0.4:
            return Naming(
                random.choice([f"{number}05 {name}", f"{name} {number}05"]) + town, place, is_bare=True
            )
        return Naming(f"{street}, {name}{town}", place, "PART_OF")
    return None


def with_operator(writer: Writer, place: Place, name: str) -> Naming | None:
    if place.kind != Kind.STATION or not UNSPACED.search(name):
        return None
    keys = [key.key for key in writer.region.keys_of(place) if key.role == Role.WITH_OPERATOR]
    name = writer.random.choice([*(keys or [f"JR{name}"]) * 2, f"山川線{name}"])
    return Naming(name.removesuffix("駅") + "駅", place)


def as_another_kind(writer: Writer, place: Place, name: str) -> Naming | None:
    """Something that is named after the place, and is not on the map."""
    random, is_japanese = writer.random, bool(UNSPACED.search(name))
    sense = random.choice(
        [
            s
            for s in SENSES.values()
            if s.kinds.isdisjoint(DIVISIONS) and place.kind not in s.kinds | s.loose_kinds
        ]
    )
    word = generic_word(random, sense, is_japanese)
    if not word or place.kind not in DIVISIONS:
        return None
    middle = random.choice(
        ["", "", "中央", "観光"] if is_japanese else [" ", " ", " Heritage ", " Community "]
    )
    name = core_name(writer, place, name) + middle + word.title()
    return None if writer.region.has_place_like(name) else Naming(name, None)


def with_town(writer: Writer, place: Place, name: str) -> Naming | None:
    if place.kind in DIVISIONS:
        return None
    is_japanese = bool(UNSPACED.search(name))
    (neighbour,) = writer.region.draw_near(writer.random, place, 30, 1)
    before = [*place.divisions[:2], "天徳山" if is_japanese else "Royal"]
    if is_japanese and neighbour != place:
        before += [neighbour.name] * 2
    town = writer.random.choice(before).rstrip("市町村区県")
    return Naming(
        town + name if is_japanese else writer.random.choice([f"{town} {name}", f"{name} {town}"]), place
    )


def owned_by_town(writer: Writer, place: Place, name: str) -> Naming | None:
    """As in "the Landesmuseum in Vaduz"."""
    if place.kind in LOCATIONS or not place.divisions or UNSPACED.search(name):
        return None
    return Naming(f"the {with_other_words(writer.random, name) or name} in {place.divisions[0]}", place)


def by_town_and_kind(writer: Writer, place: Place, name: str) -> Naming | None:
    """As in "Vaduz Cathedral", whatever its own name."""
    sense = sense_for(writer.random, place.kind)
    word = generic_word(writer.random, sense, False) if sense and place.kind in _ONE_TO_A_TOWN else None
    return (
        Naming(f"{place.divisions[0]} {word.title()}", place)
        if word and place.divisions and place.wikidata
        else None
    )
