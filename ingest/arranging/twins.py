"""Which place of a layer is the same as each place of the world: its twin."""

from typing import NamedTuple

import numpy as np

from geolinker.arrays import Indexes, Mask, Records, among, best_in_groups, run_starts, take
from geolinker.gazetteer.layer import Twins
from geolinker.gazetteer.records import Trait, identity_of
from geolinker.ingest.arranging.arrangement import Arrangement
from geolinker.ingest.arranging.likeness import TOWNS
from geolinker.ingest.arranging.nearby import Pairs
from geolinker.ingest.arranging.places import Places, has_mark
from geolinker.ingest.arranging.surroundings import Surroundings
from geolinker.ingest.elements import NONE, Mark, Table
from geolinker.kinds import DIVISIONS, LARGE_DIVISIONS, SETTLEMENTS, Kind, kinds

# A second town of the world that is further from a place is a namesake which the layer lacks.
_DUPLICATE_KM = 3
_BORROWED_TRAITS = np.uint16(Trait.WIKI | Trait.CAPITAL)


class Twinning(NamedTuple):
    """NONE stands where there is no twin."""

    in_layer: Indexes  # for each row of the world, its place
    in_world: Indexes  # for each place, the row that is most like it


def city_states(found: Records, world: Surroundings, elements: Table) -> Pairs:
    """Each city that the world knows to be a division too, with the boundaries that have its item or code."""
    theirs, ours = take(world.columns, found["world"]), take(elements, found["element"])
    is_division = among(theirs["kind"], TOWNS) & (world.is_state[found["world"]] | (theirs["radius"] > 0))
    is_boundary = has_mark(ours, Mark.BOUNDARY)
    towns = found[is_division & ~is_boundary & among(ours["kind"], TOWNS)]
    towns = towns[best_in_groups(towns["world"], towns["score"], 1)]
    town_of = np.full(len(world.places), NONE)
    town_of[towns["world"]] = towns["element"]
    town = town_of[found["world"]]
    is_same = found["by_reference"] & is_boundary & among(ours["kind"], SETTLEMENTS | kinds("state county"))
    # Mappers who gave the two different items have said that they differ.
    item = elements["wikidata"][town]
    is_same &= (town != NONE) & ((item == ours["wikidata"]) | (item == 0) | (ours["wikidata"] == 0))
    return town[is_same], found["element"][is_same]


def choose_twins(found: Records, world: Surroundings, places: Places, is_coded: Mask) -> Twinning:
    """`is_coded` says which places are sure of their country, and so are no namesake in another."""
    columns = places.columns
    place = places.of_element[found["element"]]
    theirs = world.columns["country"][found["world"]]
    is_abroad = (
        ~found["by_reference"] & is_coded[place] & (theirs != b"") & (theirs != columns["country"][place])
    )
    for pair in np.flatnonzero(is_abroad).tolist():
        code = columns["country"][place[pair]].decode()
        is_abroad[pair] = code not in world.places.other_countries[found["world"][pair]]
    found = found[~is_abroad]
    found = found[~_is_around_its_town(found, world, columns["kind"][place[~is_abroad]])]
    found = found[best_in_groups(found["world"], found["score"], 1)]
    rows, place = found["world"], places.of_element[found["element"]]

    in_world = np.full(len(columns), NONE)
    best = best_in_groups(place, found["score"], 1)
    in_world[place[best]] = rows[best]
    country = world.columns["country"]
    is_duplicate = (found["km"] <= _DUPLICATE_KM) & (country[rows] == country[in_world[place]])
    is_other_tier = among(world.columns["kind"][rows], LARGE_DIVISIONS) != among(
        world.columns["kind"][in_world[place]], LARGE_DIVISIONS
    )
    kept = (in_world[place] == rows) | found["by_reference"] | is_duplicate | is_other_tier
    in_layer = np.full(len(world.places), NONE)
    in_layer[rows[kept]] = place[kept]
    return Twinning(in_layer, in_world)


def _is_around_its_town(found: Records, world: Surroundings, our_kinds: Indexes) -> Mask:
    """A town of the world may carry its division's code. Where a layer has both, it is the town."""
    theirs = take(world.columns, found["world"])
    is_mere_town = among(theirs["kind"], TOWNS) & (theirs["radius"] == 0)
    has_town = np.isin(found["world"], found["world"][among(our_kinds, TOWNS)])
    return np.asarray(is_mere_town & has_town & among(our_kinds, LARGE_DIVISIONS))


def with_twins(arrangement: Arrangement, world: Surroundings, twinning: Twinning) -> Arrangement:
    """Give each twin the world's identity, and the world's population and fame where those are greater."""
    entries = arrangement.entries
    rows = np.flatnonzero(twinning.in_layer != NONE)
    rows = rows[world.columns["id"][rows].argsort()]
    theirs, places = take(world.columns, rows), twinning.in_layer[rows]
    for field in ("population", "languages"):
        np.maximum.at(entries[field], places, theirs[field])
    np.bitwise_or.at(entries["flags"], places, theirs["flags"] & _BORROWED_TRAITS)

    # Of several, the largest division gives the identity, since the world's places have it as a parent.
    preferences = [
        theirs["kind"] == Kind.COUNTRY,
        world.is_state[rows],
        among(theirs["kind"], DIVISIONS) & (theirs["radius"] > 0),
        twinning.in_world[places] == rows,
    ]
    order = np.lexsort([*(~preferred for preferred in reversed(preferences)), places])
    first = order[run_starts(places[order])]
    entries["identity"][places[first]] = identity_of(theirs["id"][first])
    return arrangement._replace(twins=Twins(theirs["id"], entries["place"][places]))
