"""The steps from a catalogue of elements to an arrangement of places."""

from functools import lru_cache

import numpy as np

from geolinker.arrays import Records, best_in_groups
from geolinker.documents.kinds import DIVISIONS
from geolinker.gazetteer.layer import Layer
from geolinker.gazetteer.records import PARENT_SLOTS, Point, Trait, has_trait
from geolinker.gazetteer.world import is_world_wanted
from geolinker.ingest.arranging import countries
from geolinker.ingest.arranging.arrangement import Arrangement
from geolinker.ingest.arranging.contain import contain, mark_divisions
from geolinker.ingest.arranging.group import group
from geolinker.ingest.arranging.likeness import likenesses
from geolinker.ingest.arranging.places import Places, form_places, is_located, is_state_in
from geolinker.ingest.arranging.surroundings import Surroundings
from geolinker.ingest.arranging.twins import choose_twins, city_states, with_twins
from geolinker.ingest.elements import NONE, Parents
from geolinker.ingest.reading.catalogue import Catalogue


def arrange_extracts(catalogue: Catalogue) -> Arrangement:
    elements = catalogue.elements
    world = Surroundings.of(elements) if is_world_wanted() else Surroundings([])
    found = likenesses(catalogue, world)
    groups = group(elements, catalogue.memberships, city_states(found, world, elements))
    return _contained(catalogue, form_places(elements, groups), world, found)


def arrange_own_places(catalogue: Catalogue, base: Layer | None) -> Arrangement:
    """Each is a place by itself. It lies in the divisions of its own list, and in those of the extracts."""
    elements = catalogue.elements
    world = Surroundings.of(elements) if is_world_wanted() else Surroundings([])
    arrangement = _contained(
        catalogue, form_places(elements, np.arange(len(elements))), world, likenesses(catalogue, world)
    )
    if base:
        _place_in_layer(arrangement, base)
    return arrangement


def _contained(catalogue: Catalogue, places: Places, world: Surroundings, found: Records) -> Arrangement:
    columns = places.columns
    parents = contain(catalogue, places)
    twinning = choose_twins(found, world, places, countries.is_coded(columns, parents))
    countries.code_by_divisions(columns, parents)
    countries.code_by_neighbours(columns, is_located(places, catalogue.elements))
    countries.place_by_codes(columns, parents)
    mark_divisions(columns, parents)
    arrangement = with_twins(Arrangement.of(places, catalogue.elements), world, twinning)
    _fill_parents(arrangement, parents, places)
    _name_divisions(arrangement, parents, catalogue)
    return arrangement


def _fill_parents(arrangement: Arrangement, parents: Parents, places: Places) -> None:
    """An entry's few slots go to the country, the first state, and then the smallest divisions."""
    entries, is_state = arrangement.entries, is_state_in(places.columns)
    spare = (parents != NONE).sum(axis=1) - PARENT_SLOTS
    filled, has_state = np.zeros(len(entries), np.int8), np.zeros(len(entries), bool)
    for slot, divisions in enumerate(parents.T):
        is_there = divisions != NONE
        is_first_state = is_there & is_state[divisions] & ~has_state
        has_state |= is_first_state
        is_dropped = is_there & (spare > 0) & ~is_first_state & (slot > 0)
        spare -= is_dropped
        kept = np.flatnonzero(is_there & ~is_dropped)
        entries["parents"][kept, filled[kept]] = entries["identity"][divisions[kept]]
        filled[kept] += 1


def _name_divisions(arrangement: Arrangement, parents: Parents, catalogue: Catalogue) -> None:
    @lru_cache(2**16)
    def name_of(place: int) -> str:
        return next(catalogue.records(arrangement.members[arrangement.starts[[place]]])).name

    @lru_cache(2**16)
    def names_of(chain: bytes) -> tuple[str, ...]:
        return tuple(
            name_of(place) for place in np.frombuffer(chain, parents.dtype)[::-1].tolist() if place != NONE
        )

    chains = np.ascontiguousarray(parents).view(f"V{parents.shape[1] * parents.itemsize}").ravel()
    arrangement.divisions[:] = np.fromiter(
        (names_of(chain.tobytes()) for chain in chains), object, len(chains)
    )


def _place_in_layer(arrangement: Arrangement, base: Layer) -> None:
    """Put each place in the smallest division of `base` that holds it, and so in that one's divisions."""
    entries = arrangement.entries
    rows = np.flatnonzero(~has_trait(entries, Trait.ALIAS))
    numbers, areas = base.holding(
        list(map(Point, arrangement.lat[rows].tolist(), arrangement.lon[rows].tolist())), DIVISIONS
    )
    fitting = np.flatnonzero(
        has_trait(areas, Trait.DIVISION) & (areas["radius"] > entries["radius"][rows[numbers]])
    )
    smallest = fitting[best_in_groups(numbers[fitting], -areas["radius"][fitting], 1)]
    holders = base.places(set(areas["place"][smallest].tolist()))
    for row, area in zip(rows[numbers[smallest]].tolist(), areas[smallest], strict=True):
        holder, entry = holders[area["place"]], entries[row]
        chain = list(dict.fromkeys(filter(None, [*area["parents"], area["identity"], *entry["parents"]])))
        del chain[2 : max(len(chain) - PARENT_SLOTS + 2, 2)]  # the country and the state stay
        entry["parents"] = chain + [0] * (PARENT_SLOTS - len(chain))
        entry["country"] = area["country"] or entry["country"]
        outer = (holder.name, *holder.divisions)
        arrangement.divisions[row] = (
            *(name for name in arrangement.divisions[row] if name not in outer),
            *outer,
        )
