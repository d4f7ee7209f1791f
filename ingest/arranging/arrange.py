"""The steps from a catalogue of elements to an arrangement of places."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from geolinker.arrays import Indexes, Mask, Records, best_in_groups
from geolinker.gazetteer.layer import Layer
from geolinker.gazetteer.records import PARENT_SLOTS, Entries, Point, Trait, has_trait, identity_of
from geolinker.gazetteer.world import is_world_wanted, world_generation
from geolinker.ingest.arranging import countries
from geolinker.ingest.arranging.arrangement import Arrangement
from geolinker.ingest.arranging.batches import Batches, assembled, in_batches
from geolinker.ingest.arranging.contain import by_polygons, contain, mark_divisions, no_parents
from geolinker.ingest.arranging.edge import HeldMiddles, held_middles, take_from_twins
from geolinker.ingest.arranging.frontiers import Bearings, Frontiers
from geolinker.ingest.arranging.group import group, merged
from geolinker.ingest.arranging.likeness import likenesses
from geolinker.ingest.arranging.nearby import distinct_rows
from geolinker.ingest.arranging.places import Places, form_places, is_fragment, is_located
from geolinker.ingest.arranging.surroundings import Surroundings, WorldReader, WorldSample
from geolinker.ingest.arranging.twins import choose_twins, city_states, with_twins
from geolinker.ingest.arranging.world_parents import WorldParents
from geolinker.ingest.elements import NONE, Parents, Table
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.world.sketches import Sketches
from geolinker.kinds import DIVISIONS
from geolinker.processes import in_background

_PLACES_WORTH_FORKING = 100_000


class _Holders(NamedTuple):
    """The own places that lie in a division of the extracts, and the entry of the smallest such for each."""

    rows: Indexes
    areas: Entries


class Setting(NamedTuple):
    """The groups of some elements, and what the world says of those."""

    groups: Indexes
    world: Surroundings
    alike: Records  # of LIKENESS
    middles: HeldMiddles

    def part(self, positions: Indexes) -> "Setting":
        """For only these elements, among which is the whole frame."""
        alike = self.alike.copy()
        alike["element"] = positions.searchsorted(alike["element"])
        return self._replace(groups=self.groups[positions], alike=alike)


class WorldNotes(NamedTuple):
    """What a build has learnt of the world, so that an update need not."""

    sample: WorldSample
    generation: str  # of the world, or empty if it was not wanted
    ids: Indexes  # of the rows of its Surroundings
    alike: Records  # of LIKENESS

    @classmethod
    def of(cls, reader: WorldReader, setting: Setting) -> Self:
        generation = world_generation() if is_world_wanted() else ""
        return cls(reader.sample(), generation, setting.world.columns["id"].copy(), setting.alike)


def arrange_extracts(catalogue: Catalogue, workspace: Workspace) -> tuple[Arrangement, WorldNotes]:
    workspace.report("Arranging")
    reader = WorldReader(WorldSample(), workspace)
    with in_background(partial(group, catalogue), parallel=workspace.parallel) as grouped:
        world = world_around(catalogue, reader)
        alike = likenesses(catalogue, world, workspace)
        setting = set_in_world(catalogue, grouped(), world, alike)
    return arrange_all(catalogue, setting, workspace), WorldNotes.of(reader, setting)


def set_in_world(catalogue: Catalogue, groups: Indexes, world: Surroundings, alike: Records) -> Setting:
    groups = merged(groups, city_states(alike, world, catalogue.elements))
    return Setting(groups, world, alike, held_middles(catalogue.elements, groups, world, alike))


def arrange_all(catalogue: Catalogue, setting: Setting, workspace: Workspace) -> Arrangement:
    elements = catalogue.elements
    # Without the world's borders, a place takes its country from all its neighbours.
    batches = in_batches(elements, setting.groups, setting.alike["element"]) if is_world_wanted() else None
    if batches and len(batches.leaves) > 1:
        return assembled(
            _arranged_in_batches(catalogue, setting, batches, workspace), len(elements), workspace
        )
    places = form_places(elements, setting.groups)
    return _arranged(catalogue, places, by_polygons, setting, parallel=workspace.parallel)


def arrange_some(
    catalogue: Catalogue,
    positions: Indexes,
    setting: Setting,
    find_parents: Callable[[Catalogue, Places], Parents] = by_polygons,
) -> Arrangement:
    """The frame and some leaves. Their `members` are positions among all elements."""
    part, setting = catalogue.part(positions), setting.part(positions)
    places = form_places(part.elements, setting.groups)
    arrangement = _arranged(part, places, find_parents, setting)
    return arrangement._replace(members=positions[arrangement.members])


def _arranged_in_batches(
    catalogue: Catalogue, setting: Setting, batches: Batches, workspace: Workspace
) -> Iterator[Arrangement]:
    frame = catalogue.part(batches.frame)
    of_frame = form_places(frame.elements, setting.groups[batches.frame])
    bands = np.array_split(of_frame.columns["lon"].argsort(), len(batches.leaves))
    frame_parents = no_parents(len(of_frame.columns))
    found = workspace.mapped(lambda rows: by_polygons(frame, of_frame, rows)[rows], bands)
    for rows, parents in zip(bands, found, strict=True):
        frame_parents[rows] = parents

    def find_parents(part: Catalogue, places: Places) -> Parents:
        frame_rows = places.columns["id"].searchsorted(of_frame.columns["id"])
        parents = by_polygons(part, places, np.delete(np.arange(len(places.columns)), frame_rows))
        parents[frame_rows] = np.r_[frame_rows, NONE][frame_parents]
        return parents

    def arranged(leaves: Indexes) -> Arrangement:
        return arrange_some(
            catalogue, np.sort(np.r_[batches.frame, leaves], kind="stable"), setting, find_parents
        )

    return workspace.mapped(arranged, batches.leaves, "Arranging")


def arrange_own_places(catalogue: Catalogue, base: Layer | None, workspace: Workspace) -> Arrangement:
    """Each is a place by itself. It lies in the divisions of its list, and of the layers below."""
    groups = np.arange(len(catalogue.elements))
    places = form_places(catalogue.elements, groups)
    world = world_around(catalogue, WorldReader(WorldSample(), workspace))
    alike = likenesses(catalogue, world, workspace)
    setting = Setting(groups, world, alike, held_middles(catalogue.elements, groups, world, alike))
    holders = _holders_in(base, places.columns) if base else None
    held = holders.rows[holders.areas["country"] != b""] if holders else None
    arrangement = _arranged(catalogue, places, by_polygons, setting, held)
    if base and holders:
        _place_in_layer(arrangement, base, holders)
    return arrangement


def world_around(catalogue: Catalogue, reader: WorldReader) -> Surroundings:
    return Surroundings.of(catalogue.elements, reader) if is_world_wanted() else Surroundings(Sketches.of())


def _arranged(
    catalogue: Catalogue,
    places: Places,
    find_parents: Callable[[Catalogue, Places], Parents],
    setting: Setting,
    held: Indexes | None = None,
    *,
    parallel: bool = False,
) -> Arrangement:
    """What another layer has `held` gets its country and divisions there."""
    columns, elements, (_, world, alike, middles) = places.columns, catalogue.elements, setting
    is_held = np.zeros(len(columns), bool)
    if held is not None:
        is_held[held] = True
    parallel = parallel and is_world_wanted() and len(columns) >= _PLACES_WORTH_FORKING
    with in_background(partial(Bearings.of, columns, left=is_held), parallel=parallel) as bearings:
        parents = find_parents(catalogue, places)
        contain(catalogue, places, parents)
        located = is_located(places, elements)
        twinning = choose_twins(alike, world, places, countries.is_coded(columns, parents))
        frontiers = Frontiers(catalogue, places, parents, is_held, bearings()) if is_world_wanted() else None
    if frontiers:
        is_moved = take_from_twins(places, elements, parents, world, twinning, middles)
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
    firsts, arrangement.sites["chain"] = distinct_rows(parents)
    divisions = np.setdiff1d(parents[firsts], NONE)
    own, of_world = divisions[divisions < len(parents)], divisions[divisions >= len(parents)]
    records = catalogue.records(arrangement.members[arrangement.starts[own]])
    names = {place: record.name for place, record in zip(own.tolist(), records, strict=True)}
    names |= {place: world.places.tags(place - len(parents))["name"] for place in of_world.tolist()}
    arrangement.chains[:] = [
        tuple(names[place] for place in chain if place != NONE) for chain in parents[firsts, ::-1].tolist()
    ]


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
        inner = arrangement.chains[arrangement.sites["chain"][row]]
        arrangement.sites["chain"][row] = len(arrangement.chains)
        arrangement.chains.append((*(name for name in inner if name not in outer), *outer))
