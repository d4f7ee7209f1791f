"""Take the queries that describe a position out of ranking, and put their answers back in after it."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace
from rapidfuzz import fuzz

from geolinker.documents.model import Cluster, Document, Link
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.linking.addresses.holders import STREETS, Holder, holder_of, kind_of, with_postcode_inside
from geolinker.linking.addresses.offsets import moved
from geolinker.linking.addresses.sites import CONFIRMED, answer
from geolinker.linking.addresses.surroundings import entries_at, places_at, point_written
from geolinker.linking.addresses.whereabouts import Setting, are_elsewhere
from geolinker.linking.areas import within_all
from geolinker.linking.geometry import point_entry
from geolinker.linking.kind_fit import IS_NAMED_AFTER
from geolinker.linking.queries import Queries
from geolinker.names.addresses import HAS_DIGIT
from geolinker.names.folding import fold
from geolinker.names.parsing import LONGEST_NAME
from geolinker.names.postcodes import is_only_a_postcode
from geolinker.names.street_addresses import (
    Address,
    may_be_a_crossing,
    read_addresses,
    read_crossings,
    without_compass_point,
)

_LIKELY = 0.5
_LONGEST_POSTCODE = len("USA-12345-6789")


class Locator:
    """On being made, it answers what needs no ranking, and marks those queries as decided."""

    def __init__(self, gazetteer: Gazetteer, queries: Queries, candidates: int) -> None:
        self._gazetteer, self._queries, self._candidates = gazetteer, queries, candidates
        self._is_place: list[float] = queries.traits["place_probability"].tolist()
        self._cells = {
            number: query.cell
            for number, query in enumerate(queries.items)
            if not query.obstacle and len(query.cell) <= LONGEST_NAME and self._is_place[number] > _LIKELY
        }
        self._settled: dict[int, Link] = {}
        self._in_reserve: dict[int, Link] = {}  # for where ranking finds nothing better
        self._addresses: dict[int, list[Address]] = {}
        self._locate_points()
        self._set_postcodes_aside()
        self._locate_addresses()
        self._locate_crossings()

    def completed(
        self, ranked: list[Link], documents: Sequence[Document], link: Callable[[list[Document]], list[Link]]
    ) -> list[Link]:
        """The links of all queries. `link` ranks other documents, each of one cluster, in the same way."""
        links = [self._settled.get(number, its) for number, its in enumerate(ranked)]
        refined = self._on_ranked_streets(links)
        for number, reserve in self._in_reserve.items():
            is_vague = links[number].tag == "PART_OF" and (reserve.confidence or 0) > _LIKELY
            if links[number].tag == "NOT_FOUND" or is_vague:
                links[number] = reserve
        for number, better in refined.items():
            if better.tag != "NOT_FOUND" or number not in self._in_reserve:
                links[number] = better
            else:
                links[number] = self._in_reserve[number]
        for number, holder in self._in_their_holders(links, documents, link).items():
            links[number] = holder
        for number, cell in self._cells.items():
            links[number] = with_postcode_inside(links[number], cell)
        offsets = (query.offset for query in self._queries.items)
        return [moved(its, offset) if offset else its for its, offset in zip(links, offsets, strict=True)]

    def _locate_points(self) -> None:
        written = {n: point for n, cell in self._cells.items() if (point := point_written(cell))}
        points = {n: point for n, point in self._queries.points.items() if n in self._cells} | written
        if not points:
            return
        limited = [number for number in points if self._queries.items[number].areas]
        entries, _ = entries_at(self._gazetteer, [points[number] for number in limited])
        outside = {
            number
            for number, entry in zip(limited, entries[:, None], strict=True)
            if not within_all(self._queries.items[number].areas, entry)[0]
        }
        for number, links in zip(points, places_at(self._gazetteer, list(points.values())), strict=True):
            if links and number not in outside:
                self._settle(number, answer(links, 1, self._candidates, has_rivals=False))
            else:
                reason = "the point is outside its limit" if links else "no place is known at the point"
                self._settle(number, self._not_found(reason))

    def _set_postcodes_aside(self) -> None:
        """Unless a place has that very name. Ranking would take the "AB" of "1012 AB" for a place's code."""
        short = ((n, cell) for n, cell in self._cells.items() if len(cell) <= _LONGEST_POSTCODE)
        keys = {
            number: fold(cell)
            for number, cell in short
            if HAS_DIGIT.search(cell) and is_only_a_postcode(cell) and number not in self._settled
            if len(self._queries.items[number].names) == 1
        }
        if not keys:
            return
        _, counts = self._gazetteer.entries(list(keys.values()))
        for number, namesakes in zip(keys, counts.tolist(), strict=True):
            if not namesakes:
                self._settle(number, self._not_found("a number or a postcode alone is not placed"))

    def _locate_addresses(self) -> None:
        numbered = (
            (n, cell) for n, cell in self._cells.items() if n not in self._settled and HAS_DIGIT.search(cell)
        )
        self._addresses = {n: readings for n, cell in numbered if (readings := read_addresses(cell))}
        if not self._addresses:
            return
        from geolinker.linking.addresses.houses import AddressSearch, find_addresses

        searches = [AddressSearch(readings, self._setting(n)) for n, readings in self._addresses.items()]
        found = dict(zip(self._addresses, find_addresses(self._gazetteer, searches), strict=True))
        self._offer(
            {n: its.links for n, its in found.items()},
            {n for n, its in found.items() if not its.is_whole_cell},
        )

    def _locate_crossings(self) -> None:
        joined = {
            n: cell for n, cell in self._cells.items() if n not in self._settled and may_be_a_crossing(cell)
        }
        if not joined:
            return
        from geolinker.linking.addresses.crossings import CrossingSearch, find_crossings

        searches = [CrossingSearch(read_crossings(cell), self._setting(n)) for n, cell in joined.items()]
        self._offer(dict(zip(joined, find_crossings(self._gazetteer, searches), strict=True)), set())

    def _offer(self, found: dict[int, list[Link]], in_doubt: set[int]) -> None:
        """Ranking has the first word where the cell may be a name, or where its document can break a tie."""
        found = {number: links for number, links in found.items() if links}
        if not found:
            return
        documents = self._queries.traits["document"]
        has_company = np.bincount(documents)[documents] > 1
        in_doubt = in_doubt | self._with_a_namesake(list(found))
        for number, links in found.items():
            link = answer(links, self._is_place[number], self._candidates)
            is_tied = has_company[number] and len(links) > 1
            if number in in_doubt or is_tied or len(self._queries.items[number].names) > 1:
                self._in_reserve[number] = link
            else:
                self._settle(number, link)

    def _with_a_namesake(self, numbers: list[int]) -> set[int]:
        """Those whose words are a place's name, as "Pier 39" or "Rose and Crown" may be."""
        names = {number: parsed[0] for number in numbers if (parsed := self._queries.items[number].parsed)}
        keys = {number: name.head.key for number, name in names.items() if name.head and not name.is_address}
        heads = {
            number: key for number, key in keys.items() if HAS_DIGIT.search(key) or may_be_a_crossing(key)
        }
        entries, counts = self._gazetteer.entries(list(heads.values()))
        is_name = ~IS_NAMED_AFTER[entries["kind"]] & (entries["generic"] == 0)
        return set(np.array(list(heads), np.int64).repeat(counts)[is_name].tolist())

    def _settle(self, number: int, link: Link) -> None:
        self._settled[number] = link
        self._in_reserve.pop(number, None)
        items = self._queries.items
        items[number] = replace(items[number], parsed=[], obstacle="its position is known")
        self._queries.hints.pop(number, None)
        if link.lat is not None and link.lon is not None and len(self._queries.occurrences):
            self._queries.decided[number] = point_entry(link.lat, link.lon)

    def _setting(self, number: int) -> Setting:
        return Setting(self._queries.items[number].areas, self._queries.hints.get(number))

    def _on_ranked_streets(self, links: list[Link]) -> dict[int, Link]:
        """Where ranking found the street, by a typo or by the context, look for the number there.

        Ranking may have failed to read the town, so a street that is not in it is given up.
        """
        on_a_street = {
            number: link.best_url
            for number in self._addresses.keys() - self._settled.keys()
            if (link := links[number]).tag == "PART_OF" and link.best_url and kind_of(link) in STREETS
        }
        if not on_a_street:
            return {}
        from geolinker.linking.addresses.houses import AddressSearch, find_addresses

        places = self._gazetteer.places_by_url(on_a_street.values())
        searches, claims = {}, []
        for number, url in on_a_street.items():
            key = fold(places[url].name)
            closest = max(self._addresses[number], key=lambda address: fuzz.ratio(address.street, key))
            street = self._gazetteer.main_entries([places[url].id])
            searches[number] = AddressSearch([closest._replace(street=key)], self._setting(number), street)
            claims.append((street, without_compass_point(closest.after)))
        found = find_addresses(self._gazetteer, list(searches.values()))
        refined = {}
        for number, its, is_elsewhere in zip(
            searches, found, are_elsewhere(self._gazetteer, claims), strict=True
        ):
            if is_elsewhere:
                refined[number] = self._not_found("no such street is known in its town")
            elif its.links:
                refined[number] = answer(its.links, links[number].confidence or 0, self._candidates)
        return refined

    def _in_their_holders(
        self, links: list[Link], documents: Sequence[Document], link: Callable[[list[Document]], list[Link]]
    ) -> dict[int, Link]:
        """An address on an unknown street is still in its town, and "kiosk on Elm Street" on its street."""
        holders: dict[int, Holder] = {}
        asked = []
        for document, first in zip(documents, self._queries.firsts, strict=True):
            for number, cluster in enumerate(document.clusters or (), first):
                is_open = links[number].tag == "NOT_FOUND" and number not in self._settled
                if is_open and not cluster.mentions and (holder := holder_of(self._cells.get(number, ""))):
                    holders[number] = holder
                    own = Cluster("holder", names=holder.names, near=cluster.near, within=cluster.within)
                    asked.append(Document("holder", document.lang, clusters=[own]))
        found = zip(holders, link(asked), strict=True) if asked else ()
        return {number: held for number, its in found if (held := holders[number].link_of_cell(its))}

    def _not_found(self, reason: str) -> Link:
        return Link(
            "NOT_FOUND", confidence=CONFIRMED, reason=reason, candidates=[] if self._candidates else None
        )
