"""Find the house that an address names, or else its street."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Indexes, starts_of
from geolinker.distance import distance_km
from geolinker.documents.model import Link, PlaceSummary
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.houses import Houses
from geolinker.gazetteer.ids import element_url
from geolinker.gazetteer.records import ENTRY, Entries, Point
from geolinker.kinds import Kind
from geolinker.linking.addresses.sites import CONFIRMED, DOUBTED, Site, pull_of, with_shares
from geolinker.linking.addresses.streets import Stretch, connected, houses_by_main_name, is_beside, on_streets
from geolinker.linking.addresses.surroundings import entries_at
from geolinker.linking.addresses.whereabouts import (
    MOST_JUDGED,
    Setting,
    Verdicts,
    Whereabouts,
    certainty_of,
    streets_called,
)
from geolinker.linking.areas import within_all
from geolinker.linking.geometry import as_radius
from geolinker.linking.qualifiers import Verdict
from geolinker.names.addresses import is_street
from geolinker.names.folding import compact
from geolinker.names.street_addresses import Address

_SAME_HOUSE_KM = 0.25  # elements with one address that are this close are a building and what is in it
_WITHOUT_THE_NUMBER = 0.2  # the weight of a long street, against 1 for a house that has the very number
_LONG_STREET_KM, _SHORT_STREET_KM = 1, 0.2  # as radii; a shorter street has fewer numbers
_BY_THE_POSTCODE = 50  # times as much, where its houses have the address's postcode
_BY_THE_NUMBERS = 5  # and where they have lower and higher numbers
_MOST_ESTIMATES = 3


class AddressSearch(NamedTuple):
    readings: list[Address]
    setting: Setting
    street: Entries | None = None  # where ranking has chosen it, which settles the town


class Found(NamedTuple):
    links: list[Link]  # the likeliest first
    is_whole_cell: bool = False  # whether nothing stands before the address that may be a building's name


class _Trial(NamedTuple):
    """One reading of one search, with the houses on streets of that name."""

    search: int
    address: Address
    houses: Houses | None
    keys: list[str]  # of the places around it

    @property
    def towns(self) -> set[str]:
        return set(map(compact, self.keys))


class _Street(NamedTuple):
    stretch: Stretch
    value: int
    certainty: float
    weight: float


def find_addresses(gazetteer: Gazetteer, searches: Sequence[AddressSearch]) -> list[Found]:
    return _Batch(gazetteer, searches).find() if searches else []


class _Batch:
    def __init__(self, gazetteer: Gazetteer, searches: Sequence[AddressSearch]) -> None:
        self._gazetteer, self._searches = gazetteer, searches
        houses = gazetteer.houses(address.street for search in searches for address in search.readings)
        plausible = [
            (number, address)
            for number, search in enumerate(searches)
            for address in search.readings
            if address.street in houses or search.street is not None or is_street(address.street)
        ]
        self._streets = streets_called(gazetteer, (address.street for _, address in plausible))
        houseless = {key: pieces for key, pieces in self._streets.items() if key not in houses}
        houses = houses | houses_by_main_name(gazetteer, houseless)
        real = [(n, a) for n, a in plausible if a.street in houses or a.street in self._streets]
        self._places = Whereabouts(gazetteer, {piece for _, a in real for piece in (*a.before, *a.after)})
        self._trials = [
            _Trial(
                n,
                a,
                houses.get(a.street),
                self._places.keys([*filter(self._places.is_known, a.before), *a.after]),
            )
            for n, a in real
        ]

    def find(self) -> list[Found]:
        chosen: dict[int, _Trial] = {}
        sites: dict[int, list[Site]] = {}
        for trial, its in self._exact_houses():
            if its and trial.search not in chosen:
                chosen[trial.search], sites[trial.search] = trial, its
        # A house that nothing bears out has for rivals the other streets of that name.
        open_trials = [
            trial
            for trial in self._trials
            if trial.search not in chosen
            or (chosen[trial.search] is trial and not self._is_borne_out(trial, sites[trial.search]))
        ]
        streets: dict[int, list[_Street]] = {}
        for trial, on in self._streets_of(open_trials):
            if on and trial.search not in streets:
                chosen.setdefault(trial.search, trial)
                streets[trial.search] = _rivals(on, sites.get(trial.search, []))
        listed = [(number, street) for number, on in streets.items() for street in on[:_MOST_ESTIMATES]]
        links = on_streets(self._gazetteer, [(street.stretch, street.value) for _, street in listed])
        for (number, street), link in zip(listed, links, strict=True):
            sites.setdefault(number, []).append(Site(link, street.certainty, street.weight))
        found = [Found([])] * len(self._searches)
        for number, trial in chosen.items():
            unlisted = sum(street.weight for street in streets.get(number, [])[_MOST_ESTIMATES:])
            is_whole_cell = all(map(self._places.is_known, trial.address.before))
            found[number] = Found(with_shares(sites[number], unlisted), is_whole_cell)
        return found

    def _is_borne_out(self, trial: _Trial, sites: list[Site]) -> bool:
        says_its_town = (
            trial.keys or trial.address.postcode or self._searches[trial.search].street is not None
        )
        return bool(says_its_town) and sites[0].certainty == CONFIRMED

    def _exact_houses(self) -> Iterator[tuple[_Trial, list[Site]]]:
        hits = [
            (t, t.houses, rows) for t in self._trials if t.houses and len(rows := self._numbered(t, t.houses))
        ]
        points = [
            Point(*point)
            for _, houses, rows in hits
            for point in zip(houses.lat[rows].tolist(), houses.lon[rows].tolist(), strict=True)
        ]
        entries, summaries = entries_at(self._gazetteer, points)
        counts = np.array([len(rows) for _, _, rows in hits], np.int64)
        spans = list(map(slice, starts_of(counts).tolist(), counts.cumsum().tolist()))
        asked = [
            (entries[span], _not_tagged(trial, houses, rows))
            for (trial, houses, rows), span in zip(hits, spans, strict=True)
        ]
        for (trial, houses, rows), span, verdicts in zip(hits, spans, self._places.judge(asked), strict=True):
            search = self._searches[trial.search]
            allowed = within_all(search.setting.areas, entries[span]).tolist()
            sites: list[Site] = []
            columns = rows.tolist(), points[span], summaries[span], verdicts.tolist(), allowed
            for row, point, summary, verdict, is_allowed in zip(*columns, strict=True):
                if is_allowed and (certainty := _certainty_of_house(search, trial, houses, row, verdict)):
                    link = _match(houses, row, point, summary)
                    _add_house(sites, Site(link, certainty, certainty * pull_of(search.setting.hint, *point)))
            yield trial, sites

    def _numbered(self, trial: _Trial, houses: Houses) -> Indexes:
        """The houses with the address's number, less those whose tags or street rule them out."""
        search, address = self._searches[trial.search], trial.address
        for number in address.numbers:
            if len(rows := houses.not_in_other_towns(houses.numbered(number), trial.towns)):
                break
        if len(rows) and search.street is not None:
            rows = rows[is_beside(search.street, houses.lat[rows], houses.lon[rows])]
        if len(rows) and address.postcode:
            codes = [houses.postcodes[label] for label in houses.records["label"][rows].tolist()]
            if (
                address.postcode in codes or not trial.keys
            ):  # people get postcodes wrong more often than towns
                rows = rows[[code in (address.postcode, "") for code in codes]]
        if len(rows) > MOST_JUDGED:
            entries = np.zeros(len(rows), ENTRY)
            entries["lat"], entries["lon"] = houses.lat[rows], houses.lon[rows]
            rows = rows[self._places.likeliest(entries, trial.keys, search.setting)]
        return rows

    def _streets_of(self, trials: list[_Trial]) -> Iterator[tuple[_Trial, list[_Street]]]:
        trials = [trial for trial in trials if trial.address.street in self._streets]
        asked = []
        for trial in trials:
            search, pieces = self._searches[trial.search], self._streets[trial.address.street]
            setting = search.setting if search.street is None else Setting(hint=search.street)
            asked.append((pieces[self._places.likeliest(pieces, trial.keys, setting)], trial.keys))
        for trial, (pieces, _), verdicts in zip(trials, asked, self._places.judge(asked), strict=True):
            yield trial, list(_stretches(self._searches[trial.search], trial, pieces, verdicts))


def _not_tagged(trial: _Trial, houses: Houses, rows: Indexes) -> list[str]:
    """The keys that the houses' own tags do not settle."""
    towns = {houses.towns[label] for label in houses.records["label"][rows].tolist()}
    return [key for key in trial.keys if towns != {compact(key)}]


def _certainty_of_house(
    search: AddressSearch, trial: _Trial, houses: Houses, row: int, verdict: int
) -> float:
    label = houses.records["label"][row]
    town, postcode = houses.towns[label], houses.postcodes[label]
    agreeing = (town in trial.towns) + (bool(postcode) and postcode == trial.address.postcode)
    if search.street is not None or agreeing > (verdict == Verdict.ELSEWHERE):
        return CONFIRMED
    if town and verdict == Verdict.NEAR:  # the next town has a street of that name too
        return 0
    return certainty_of(verdict, is_placed=bool(trial.keys) or search.setting.is_given)


def _match(houses: Houses, row: int, point: Point, around: PlaceSummary) -> Link:
    house = houses.records[row]
    label, number = houses.labels[house["label"]], houses.numbers[house["number"]]
    town = [label.town] if label.town and label.town not in around.divisions else []
    place = PlaceSummary(
        f"{label.street} {number}", Kind.BUILDING.label, around.country_code, town + around.divisions
    )
    return Link(
        "MATCH",
        "osm",
        element_url(int(house["element"])),
        lat=point.lat,
        lon=point.lon,
        radius_m=as_radius(float(house["radius_m"])),
        reason="its address",
        place=place,
    )


def _add_house(sites: list[Site], new: Site) -> None:
    for link, _, _ in sites:
        if distance_km(*_point_of(link), *_point_of(new.link)) <= _SAME_HOUSE_KM:
            link.other_urls.append(new.link.best_url or "")
            return
    sites.append(new)


def _point_of(link: Link) -> Point:
    return Point(link.lat or 0, link.lon or 0)


def _stretches(
    search: AddressSearch, trial: _Trial, pieces: Entries, verdicts: Verdicts
) -> Iterator[_Street]:
    """Each street that it may be on. One that is only near its town needs houses tagged with that."""
    is_allowed = within_all(search.setting.areas, pieces)
    if search.street is None:
        is_allowed &= verdicts >= max(verdicts[is_allowed].max(initial=Verdict.UNKNOWN), Verdict.UNKNOWN)
    pieces, verdicts = pieces[is_allowed], verdicts[is_allowed]
    houses, address = trial.houses, trial.address
    for group in connected(pieces) if len(pieces) else ():
        own, verdict = pieces[group], int(verdicts[group].max())
        if search.street is not None and search.street["place"][0] not in own["place"]:
            continue
        rows, towns, weight = np.empty(0, np.int64), set[str](), _WITHOUT_THE_NUMBER
        if houses:
            rows = houses.not_in_other_towns(
                np.flatnonzero(is_beside(own, houses.lat, houses.lon)), trial.towns
            )
            rows, towns, weight = _weighed(houses, houses.in_towns(rows, trial.towns), address)
        if search.street is not None or not towns.isdisjoint(trial.towns):
            verdict = Verdict.INSIDE
        if verdict != Verdict.NEAR:
            is_placed = bool(trial.keys) or search.setting.is_given or search.street is not None
            # Towns that share a road each number it afresh.
            certainty = certainty_of(verdict, is_placed=is_placed) / max(len(towns), 1)
            if houses and not trial.keys and houses.is_far_from(rows, address.postcode):
                certainty = min(certainty, DOUBTED)
            weight *= np.clip(own["radius"].astype(float).sum(), _SHORT_STREET_KM, _LONG_STREET_KM).item()
            weight *= max(pull_of(search.setting.hint, piece["lat"], piece["lon"]) for piece in own)
            yield _Street(Stretch(own, houses, rows), address.value, certainty, weight)


def _weighed(houses: Houses, rows: Indexes, address: Address) -> tuple[Indexes, set[str], float]:
    """The houses to estimate from, the towns in their tags, and how well they speak for their street."""
    weight = _WITHOUT_THE_NUMBER
    labels = houses.records["label"][rows]
    coded = {
        houses.towns[label] for label in set(labels.tolist()) if houses.postcodes[label] == address.postcode
    }
    if address.postcode and coded:
        rows, weight = houses.in_towns(rows, coded), weight * _BY_THE_POSTCODE
    values = houses.records["value"][rows]
    if (values > address.value).any() and (values < address.value).any():
        weight *= _BY_THE_NUMBERS
    return rows, {houses.towns[label] for label in set(houses.records["label"][rows].tolist())} - {""}, weight


def _rivals(streets: list[_Street], houses: list[Site]) -> list[_Street]:
    """The streets that have none of these houses, the likeliest first."""
    lat, lon = np.array([_point_of(site.link) for site in houses], float).reshape(-1, 2).T
    others = (street for street in streets if not is_beside(street.stretch.pieces, lat, lon).any())
    return sorted(others, key=lambda street: -street.weight)
