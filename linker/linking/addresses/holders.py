"""What still holds a place that is unknown: the town of an address, or the park of a kiosk."""

from typing import NamedTuple

from msgspec.structs import replace

from geolinker.documents.model import Link
from geolinker.kinds import DIVISIONS, ROADS, Kind, kinds
from geolinker.linking.kind_fit import HAS_PARTS
from geolinker.names.addresses import HAS_DIGIT
from geolinker.names.street_addresses import holders_of, site_of, town_of_postcode

STREETS = frozenset(kind.label for kind in ROADS)
_WIDE = frozenset({Kind.COUNTRY.label, Kind.STATE.label})
_TOWNS = frozenset(kind.label for kind in DIVISIONS - {Kind.CONTINENT}) - _WIDE
_GROUNDS = kinds("square forest beach")  # a park is often mapped as one of these
_SITES = STREETS | {kind.label for kind in Kind if HAS_PARTS[kind] or kind in _GROUNDS}
_WIDEST_CITY_STATE_M = 50_000


class Holder(NamedTuple):
    """What a cell says that its place is in."""

    names: list[str]
    kinds: frozenset[str]  # that it may turn out to be
    reason: str | None  # None where it is the place itself, less a postcode

    def link_of_cell(self, own: Link) -> Link | None:
        """Given the holder's own link."""
        if kind_of(own) not in self.kinds:
            return None
        if self.reason is None:
            return own
        return _as_part(own, "something on it" if kind_of(own) in STREETS else self.reason)


def holder_of(cell: str) -> Holder | None:
    """Its names have capitals, since a name without them is taken to be less likely."""
    site = site_of(cell)
    if names := holders_of(cell):
        possible = _TOWNS | (_SITES if site else STREETS)
        return Holder([name.title() for name in names], possible, "an address in it")
    if town := town_of_postcode(cell):
        return Holder([town], _TOWNS | _WIDE, None)
    return Holder([site.title()], _SITES, "something in it") if site else None


def with_postcode_inside(link: Link, cell: str) -> Link:
    """A town's postcode may stand for the town, but "00100 Finland" is not Finland."""
    if link.tag != "MATCH" or kind_of(link) not in _WIDE or not HAS_DIGIT.search(cell):
        return link
    is_a_city = kind_of(link) == Kind.STATE.label and (link.radius_m or 0) <= _WIDEST_CITY_STATE_M
    return _as_part(link, "a postcode in it") if town_of_postcode(cell) and not is_a_city else link


def kind_of(link: Link) -> str | None:
    return link.place.kind if link.place else None


def _as_part(link: Link, reason: str) -> Link:
    candidates = link.candidates and [replace(each, tag="PART_OF", reason=reason) for each in link.candidates]
    return replace(link, tag="PART_OF", reason=reason, candidates=candidates)
