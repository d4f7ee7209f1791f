"""Find where two streets meet."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from geolinker.arrays import joined
from geolinker.distance import distance_km
from geolinker.documents.model import Link
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import ENTRY, Entries, Place, Point
from geolinker.linking.addresses.plane import Plane
from geolinker.linking.addresses.sites import NEARBY, Site, part_of, pull_of, with_shares
from geolinker.linking.addresses.surroundings import entries_at
from geolinker.linking.addresses.whereabouts import Setting, Whereabouts, certainty_of, streets_called
from geolinker.linking.areas import within_all
from geolinker.linking.geometry import between, positions
from geolinker.names.street_addresses import Crossing, with_sides

if TYPE_CHECKING:
    from shapely import Geometry

_MEETING_M = 30  # two carriageways, or a roundabout, may lie between them
_WIDEST_GAP_M = 250  # between streets that people still call a corner
_SAME_CROSSING_M = 150
_WHOLE_REACH = 2  # times its radius, for the ends of a street


class CrossingSearch(NamedTuple):
    readings: list[Crossing]
    setting: Setting


class _Meeting(NamedTuple):
    link: Link
    gap_m: float


def find_crossings(gazetteer: Gazetteer, searches: Sequence[CrossingSearch]) -> list[list[Link]]:
    """For each search, the crossings that it may mean, the likeliest first."""
    found: list[list[Link]] = [[] for _ in searches]
    keys = [key for search in searches for crossing in search.readings for key in crossing.streets]
    streets = _streets_meant(gazetteer, keys) if keys else {}
    trials = [
        (number, crossing)
        for number, search in enumerate(searches)
        for crossing in search.readings
        if all(key in streets for key in crossing.streets)
    ]
    if not trials:
        return found
    around = Whereabouts(gazetteer, {piece for _, crossing in trials for piece in crossing.places})
    pairs = []
    for number, crossing in trials:
        towns, setting = around.keys(crossing.places), searches[number].setting
        one, other = (
            streets[key][around.likeliest(streets[key], towns, setting)] for key in crossing.streets
        )
        pairs.append(list(_close_pairs(one, other)))
    ids = {place for its in pairs for pair in its for place in pair["place"].tolist()}
    places, geometries = gazetteer.places(ids), gazetteer.geometries(ids)
    meetings = [_distinct([m for pair in its for m in _meetings(pair, places, geometries)]) for its in pairs]
    entries, _ = entries_at(gazetteer, [_point_of(meeting) for its in meetings for meeting in its])
    own_entries = np.split(entries, np.cumsum(list(map(len, meetings)))[:-1])
    asked = [
        (at, around.keys(crossing.places)) for at, (_, crossing) in zip(own_entries, trials, strict=True)
    ]
    for (number, _), its, (at, _), verdicts in zip(trials, meetings, asked, around.judge(asked), strict=True):
        setting, sites = searches[number].setting, []
        for meeting, verdict, is_allowed in zip(its, verdicts, within_all(setting.areas, at), strict=True):
            # That two streets of these names meet bears itself out.
            certainty = certainty_of(verdict, is_placed=True) * (1 if meeting.gap_m <= _MEETING_M else NEARBY)
            if certainty and is_allowed:
                sites.append(
                    Site(meeting.link, certainty, certainty * pull_of(setting.hint, *_point_of(meeting)))
                )
        found[number] = found[number] or with_shares(sites)
    return found


def _streets_meant(gazetteer: Gazetteer, keys: Sequence[str]) -> dict[str, Entries]:
    names = {key: with_sides(key) for key in keys}
    known = streets_called(gazetteer, (name for its in names.values() for name in its), by_core=True)
    meant = {key: [known[name] for name in its if name in known] for key, its in names.items()}
    return {key: joined(streets, ENTRY) for key, streets in meant.items() if streets}


def _point_of(meeting: _Meeting) -> Point:
    return Point(meeting.link.lat or 0, meeting.link.lon or 0)


def _close_pairs(one: Entries, other: Entries) -> Iterator[Entries]:
    km = between(positions(one)[:, :, None], positions(other)[:, None])
    reach = _WHOLE_REACH * (one["radius"].astype(float)[:, None] + other["radius"]) + _WIDEST_GAP_M / 1000
    for first, second in np.argwhere((km <= reach) & (one["place"][:, None] != other["place"])).tolist():
        yield np.concatenate([one[[first]], other[[second]]])


def _meetings(
    pair: Entries, places: Mapping[int, Place], geometries: Mapping[int, "Geometry"]
) -> Iterator[_Meeting]:
    import shapely

    plane, (first, second) = Plane(pair), (places[place] for place in pair["place"].tolist())
    one, other = shapely.make_valid(plane.shapes([geometries[first.id], geometries[second.id]]))
    gap = float(shapely.distance(one, other))
    # Where a street is known only by part of its name, nothing less than meeting shows that it is meant.
    if not gap <= (_MEETING_M if pair["generic"].any() else _WIDEST_GAP_M):
        return
    shared = shapely.get_coordinates(shapely.intersection(one, other))
    spots = (
        shared
        if len(shared)
        else shapely.get_coordinates(shapely.shortest_line(one, other)).mean(axis=0)[None]
    )
    while len(spots):  # a crescent meets its street twice
        is_here = np.linalg.norm(spots - spots[0], axis=1) <= _SAME_CROSSING_M
        middle = spots[is_here].mean(axis=0)
        metres = float(np.linalg.norm(spots[is_here] - middle, axis=1).max()) + max(gap, _MEETING_M)
        verb = "meets" if gap <= _MEETING_M else "comes nearest to"
        link = part_of(first, *plane.point(middle), metres, f"where it {verb} {second.name}")
        link.joint_urls = [first.url, second.url]
        yield _Meeting(link, gap)
        spots = spots[~is_here]


def _distinct(meetings: list[_Meeting]) -> list[_Meeting]:
    """Each crossing once. Near misses count only where no pieces of the streets meet."""
    meetings = sorted(meetings, key=lambda meeting: meeting.gap_m)
    kept: list[_Meeting] = meetings[:1]
    for meeting in meetings[1:]:
        is_new = all(1000 * distance_km(*_point_of(meeting), *_point_of(k)) > _WIDEST_GAP_M for k in kept)
        if is_new and (meeting.gap_m <= _MEETING_M or kept[0].gap_m > _MEETING_M):
            kept.append(meeting)
    return kept
