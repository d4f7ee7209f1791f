"""The steps from a catalogue of elements to an arrangement of places."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Indexes, Mask, Records, best_in_groups
from geolinker.gazetteer.layer import Layer
from geolinker.gazetteer.records import PARENT_SLOTS, Entries, Point, Trait, has_trait, identity_of
from geolinker.gazetteer.world import is_world_wanted
from geolinker.ingest.arranging import countries
from geolinker.ingest.arranging.arrangement import Arrangement
from geolinker.ingest.arranging.contain import contain, mark_divisions
from geolinker.ingest.arranging.edge import take_from_twins
from geolinker.ingest.arranging.frontiers import Frontiers
from geolinker.ingest.arranging.group import group
from geolinker.ingest.arranging.likeness import likenesses
from geolinker.ingest.arranging.places import Places, form_places, is_fragment, is_located
from geolinker.ingest.arranging.surroundings import Surroundings
from geolinker.ingest.arranging.twins import choose_twins, city_states, with_twins
from geolinker.ingest.arranging.world_parents import WorldParents
from geolinker.ingest.elements import NONE, Parents, Table
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.kinds import DIVISIONS


class _Holders(NamedTuple):
    """The own places that lie in a division of the extracts, and the entry of the smallest such for each."""

    rows: Indexes
    areas: Entries


def arrange_extracts(catalogue: Catalogue) -> Arrangement:
    elements, world = catalogue.elements, _world_around(catalogue)
    alike = likenesses(catalogue, world)
    places = form_places(
        elements, group(elements, catalogue.memberships, city_states(alike, world, elements))
    )
    return _arranged(catalogue, places, world, alike, is_held=np.zeros(len(places.columns), bool))


def arrange_own_places(catalogue: Catalogue, base: Layer | None) -> Arrangement:
    """Each is a place by itself. It lies in the divisions of its list, and of the layers below."""
    places, world = (
        form_places(catalogue.elements, np.arange(len(catalogue.elements))),
        _world_around(catalogue),
    )
    holders = _holders_in(base, places.columns) if base else None
    is_held = np.zeros(len(places.columns), bool)
    if holders:
        is_held[holders.rows] = holders.areas["country"] != b""
    arrangement = _arranged(catalogue, places, world, likenesses(catalogue, world), is_held)
    if base and holders:
        _place_in_layer(arrangement, base, holders)
    return arrangement


def _world_around(catalogue: Catalogue) -> Surroundings:
    return Surroundings.of(catalogue.elements) if is_world_wanted() else Surroundings([])


def _arranged(
    catalogue: Catalogue, places: Places, world: Surroundings, alike: Records, is_held: Mask
) -> Arrangement:
    """What `is_held` by another layer gets its country and divisions from that, not from the world."""
    columns, elements = places.columns, catalogue.elements
    parents, located = contain(catalogue, places), is_located(places, elements)
    twinning = choose_twins(alike, world, places, countries.is_coded(columns, parents))
    frontiers = Frontiers(catalogue, places, parents, left=is_held) if is_world_wanted() else None
    if frontiers:
        is_moved = take_from_twins(places, elements, parents, world, twinning)
        located &= ~is_moved
        frontiers.settle(world, twinning, is_moved)
    else:
        countries.code_by_divisions(columns, parents)
        countries.code_by_neighbours(columns, located)
    countries.place_by_codes(columns, parents)
    in_world = WorldParents(columns, parents, world, twinning, located)
    if frontiers:
        in_world.fill(~is_held & ~has_trait(columns, Trait.ALIAS))
        frontiers.add_claims(in_world.parents, world, twinning)
    mark_divisions(columns, in_world.parents)
    is_adrift = is_fragment(places, elements) & (twinning.in_world == NONE) & (columns["country"] == b"")
    columns["flags"][is_adrift] |= np.uint16(Trait.ADRIFT)

    arrangement = with_twins(Arrangement.of(places, elements), world, twinning)
    if frontiers:
        arrangement.entries["other_country"] = frontiers.other_country
    parents = in_world.parents[: len(columns)]
    identities = np.r_[arrangement.entries["identity"], identity_of(world.columns["id"])]
    _fill_parents(arrangement.entries, parents, identities, in_world.state_ranks())
    _name_divisions(arrangement, parents, catalogue, world)
    return arrangement


def _fill_parents(entries: Entries, parents: Parents, identities: Indexes, state_ranks: Indexes) -> None:
    """An entry's few slots go to the country, the state, and then the smallest of the other divisions."""
    filled = np.zeros(len(entries), np.int8)

    def append(divisions: Parents, is_kept: Mask) -> None:
        kept = np.flatnonzero(is_kept)
        entries["parents"][kept, filled[kept]] = identities[divisions[kept]]
        filled[kept] += 1

    country, lower = parents[:, 0], parents[:, 1:]
    state = lower[np.arange(len(lower)), state_ranks.astype(np.int8)[lower].argmax(axis=1)]
    state[state_ranks[state] == 0] = NONE
    append(country, country != NONE)
    append(state, state != NONE)
    spare = (parents != NONE).sum(axis=1) - PARENT_SLOTS
    for divisions in lower.T:
        is_other = (divisions != NONE) & (divisions != state)
        append(divisions, is_other & (spare <= 0))
        spare -= is_other


def _name_divisions(
    arrangement: Arrangement, parents: Parents, catalogue: Catalogue, world: Surroundings
) -> None:
    @lru_cache(2**16)
    def name_of(place: int) -> str:
        if place >= len(parents):
            return world.places[place - len(parents)].tags["name"]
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


def _holders_in(base: Layer, columns: Table) -> _Holders:
    rows = np.flatnonzero(~has_trait(columns, Trait.ALIAS))
    numbers, areas = base.holding(
        list(map(Point, columns["lat"][rows].tolist(), columns["lon"][rows].tolist())), DIVISIONS
    )
    fitting = np.flatnonzero(
        has_trait(areas, Trait.DIVISION) & (areas["radius"] > columns["radius"][rows[numbers]])
    )
    smallest = fitting[best_in_groups(numbers[fitting], -areas["radius"][fitting], 1)]
    return _Holders(rows[numbers[smallest]], areas[smallest])


def _place_in_layer(arrangement: Arrangement, base: Layer, holders: _Holders) -> None:
    """Put each place in the division of `base` that holds it, and so in that one's divisions."""
    entries, places = arrangement.entries, base.places(set(holders.areas["place"].tolist()))
    for row, area in zip(holders.rows.tolist(), holders.areas, strict=True):
        holder, entry = places[area["place"]], entries[row]
        chain = list(dict.fromkeys(filter(None, [*area["parents"], area["identity"], *entry["parents"]])))
        chain = [division for division in chain if division != entry["identity"]]  # both may be one twin
        del chain[2 : max(len(chain) - PARENT_SLOTS + 2, 2)]  # the country and the state stay
        entry["parents"] = chain + [0] * (PARENT_SLOTS - len(chain))
        entry["country"] = area["country"] or entry["country"]
        entry["other_country"] = area["other_country"] or entry["other_country"]
        outer = (holder.name, *holder.divisions)
        arrangement.divisions[row] = (
            *(name for name in arrangement.divisions[row] if name not in outer),
            *outer,
        )
