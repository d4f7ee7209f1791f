"""The divisions that `is_in:*` and `addr:*` tags name."""

from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Indexes, Mask, among, distinct, lengths_of, positions_in, run_starts
from geolinker.distance import distance_km
from geolinker.gazetteer.schema import decode_tags
from geolinker.ingest.arranging.countries import code_numbers
from geolinker.ingest.arranging.nearby import meeting, point_boxes, widened
from geolinker.ingest.arranging.places import Places, is_state_in
from geolinker.ingest.elements import COUNTRY_LEVEL, NONE, TIERS, Parents, Table
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.ingest.reading.tags import name_hash
from geolinker.kinds import QUARTERS, SETTLEMENTS, Kind, kinds
from geolinker.names.indexing import is_name_key


class _Tier(NamedTuple):
    """The kinds that a tier's tags may name, and how far from the place such a division's point may be."""

    name: str
    kinds: frozenset[Kind]
    km: float


_STATE = _Tier("state", kinds("state county"), 5000)
_TIERS = (
    _STATE,
    _Tier("county", kinds("county"), 1000),
    _Tier("city", SETTLEMENTS, 50),
    _Tier("suburb", QUARTERS, 5),
)


class _Aliases(NamedTuple):
    """Pairs of the hash of a name or code, and a country or state that has it."""

    hashes: Indexes
    places: Indexes


class NamedDivisions:
    """`countries` is the code that each place's own tags give, outright or by the country's name."""

    def __init__(self, catalogue: Catalogue, places: Places) -> None:
        self._columns = places.columns
        self._aliases = _aliases(catalogue, places)
        self.countries = _stated_countries(places.columns, self._aliases)

    def fill(self, parents: Parents) -> None:
        """Give each place that lacks a division of some tier the one that its tags name."""
        columns = self._columns
        for tier in _TIERS:
            is_of_tier = among(columns["kind"], tier.kinds)
            asking = np.flatnonzero(columns["lies_in"][:, TIERS.index(tier.name)])
            suffices = np.r_[is_state_in(columns) if tier is _STATE else is_of_tier, False]
            asking = asking[~suffices[parents[asking]].any(axis=1)]
            found = self._resolve(tier, asking, is_of_tier)
            is_above = (found != NONE) & (columns["level"][found] < columns["level"][asking])
            asking, found = asking[is_above], found[is_above]
            slots = columns["level"][found] - COUNTRY_LEVEL
            is_empty = parents[asking, slots] == NONE
            parents[asking[is_empty], slots[is_empty]] = found[is_empty]
            if tier is _STATE:  # a state that the tags name is finer evidence than a country's outline
                stating = asking[self.countries[asking] != b""]
                columns["country"][stating] = self.countries[stating]

    def _resolve(self, tier: _Tier, asking: Indexes, is_of_tier: Mask) -> Indexes:
        """For each place, the nearest division of the name that it gives, in its country and its state."""
        columns = self._columns
        names, states = (columns["lies_in"][:, TIERS.index(name)] for name in (tier.name, _STATE.name))
        countries = code_numbers(np.where(self.countries != b"", self.countries, columns["country"]))
        keys, divisions = self._by_name(is_of_tier, names[asking])
        reach = widened(point_boxes(columns, asking), tier.km)
        question, position = meeting(names[asking], reach, keys, point_boxes(columns, divisions))
        here, there = countries[asking[question]], countries[divisions[position]]
        may_hold = (here == there) | (here == 0) | (there == 0)
        question, division = question[may_hold], divisions[position[may_hold]]
        found = np.full(len(asking), NONE)
        found[question] = division

        is_contested = np.bincount(question)[question] > 1
        question, division = question[is_contested], division[is_contested]
        asker, lat, lon = asking[question], columns["lat"], columns["lon"]
        ranking = np.lexsort((
            division,
            distance_km(lat[asker], lon[asker], lat[division], lon[division]),
            columns["name"][division] != names[asker],
            states[asker] != states[division],
            (columns["kind"][division] != Kind.STATE) & (tier is _STATE),
            question,
        ))  # fmt: skip
        best = ranking[run_starts(question[ranking])]
        found[question[best]] = division[best]
        return found

    def _by_name(
        self, is_of_tier: Mask, wanted: npt.NDArray[np.uint32]
    ) -> tuple[npt.NDArray[np.int64], Indexes]:
        """Each wanted hash of a name, with each of these divisions that has it."""
        divisions = np.flatnonzero(is_of_tier)
        alias_keys, aliased = (column[is_of_tier[self._aliases.places]] for column in self._aliases)
        keys = np.r_[self._columns["name"][divisions], self._columns["core"][divisions], alias_keys]
        is_wanted = positions_in(distinct(wanted.astype(np.int64)), keys)[0]
        pairs = np.unique(np.c_[keys, np.r_[divisions, divisions, aliased]][is_wanted], axis=0)
        return pairs[:, 0], pairs[:, 1]


def _aliases(catalogue: Catalogue, places: Places) -> _Aliases:
    """Tags name countries and states in any language."""
    chosen = np.flatnonzero(among(catalogue.elements["kind"], kinds("country state")))
    owners = places.of_element[chosen]
    is_country = (places.columns["kind"][owners] == Kind.COUNTRY).tolist()
    hashes = list(map(_hashes_of, (record.tags for record in catalogue.records(chosen)), is_country))
    return _Aliases(np.fromiter(chain.from_iterable(hashes), np.int64), owners.repeat(lengths_of(hashes)))


@lru_cache(maxsize=2**12)  # each batch asks again
def _hashes_of(packed_tags: str, is_country: bool) -> list[int]:
    tags = decode_tags(packed_tags)
    keys = filter(is_name_key, tags) if is_country else ()
    names = {tags[key] for key in (*keys, "name", "name:en", "short_name", "ref") if key in tags}
    names.update(code.rpartition("-")[2] for key, code in tags.items() if key.startswith("ISO3166"))
    return list(map(name_hash, names))


def _stated_countries(columns: Table, aliases: _Aliases) -> npt.NDArray[np.bytes_]:
    """The country that each place's own tags give, by code or by name."""
    stated = columns["country"].copy()
    by_name = np.flatnonzero((stated == b"") & (columns["lies_in"][:, 0] != 0))
    names, which = np.unique(columns["lies_in"][by_name, 0], return_inverse=True)
    is_country = columns["kind"][aliases.places] == Kind.COUNTRY
    hashes, their_codes = aliases.hashes[is_country], columns["country"][aliases.places[is_country]]
    codes = [set(their_codes[hashes == name].tolist()) for name in names.tolist()]
    stated[by_name] = np.array([code.pop() if len(code) == 1 else b"" for code in codes], "S2")[which]
    return stated
