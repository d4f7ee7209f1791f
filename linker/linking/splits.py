"""Read a cell in any order: cut it into known names in each way, and keep the parts that hold each other.

"Dayton Ohio USA" and "Canada > Ontario > Kingston" then reach the ranker as "Dayton, Ohio, USA" does.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Mask, among, owners_of
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.kinds import AREAS
from geolinker.linking.candidates import Candidates, Request
from geolinker.linking.kind_fit import IS_LOC, IS_NAMED_AFTER
from geolinker.linking.qualifiers import NO_QUALIFIER, Verdict, places_called
from geolinker.linking.queries import Queries
from geolinker.names.cells import Words, is_ordinary_word, is_separated, key_of, plain_pieces, runs_of
from geolinker.names.generics import sense_of_word
from geolinker.names.indexing import CODE_ROLES, spelling_hash
from geolinker.names.postcodes import without_postcode
from geolinker.names.readings import Cut, Form, plain_readings
from geolinker.names.vocabulary import DIRECTIONS, FILLERS, MODIFIERS, household_names

_MOST_WORDS = 12
_MOST_PARTS = 5
_MOST_WAYS = 8  # to cut one cell
_SIDE_WORDS = DIRECTIONS | FILLERS | MODIFIERS

Split = tuple[str, ...]  # the keys of the parts, in the order in which they were written


class KnownParts:
    """Which runs of words in some pieces are the names of places."""

    def __init__(self, gazetteer: Gazetteer, pieces: Collection[Words]) -> None:
        runs = {run for piece in pieces if len(piece) <= _MOST_WORDS for run in runs_of(piece)}
        self._keys = {run: key_of(run) for run in runs}
        keys = list(set(self._keys.values()))
        places, counts = places_called(gazetteer, keys)
        owners = owners_of(counts)
        self.names = {keys[owner] for owner in owners.tolist()}
        self.areas = {keys[owner] for owner in owners[among(places["kind"], AREAS)].tolist()}

    def splits(self, piece: Words, known: set[str]) -> list[Split]:
        """The ways to cut a piece into known keys, those of the fewest parts first."""
        ways = self._splits(piece, known, _MOST_PARTS, is_whole=True)
        return sorted(islice(ways, _MOST_WAYS), key=len)

    def _splits(self, words: Words, known: set[str], most: int, *, is_whole: bool) -> Iterator[Split]:
        for length in range(len(words), 0, -1):
            key = self._keys.get(words[:length], "")
            if key not in known or (_is_mere_word(key) and not (is_whole and length == len(words))):
                continue
            if length == len(words):
                yield (key,)
            elif most > 1:
                yield from (
                    (key, *rest) for rest in self._splits(words[length:], known, most - 1, is_whole=False)
                )


class _Cell(NamedTuple):
    query: int
    pieces: list[Words]


def with_nested_parts(
    gazetteer: Gazetteer, queries: Queries, found: Candidates, look_up: Callable[[list[Request]], Candidates]
) -> Candidates:
    """Add the places that lie in all the other parts of their cell. They replace those that are only near."""
    is_half = _is_half(queries, found)
    cells = list(_unexplained_cells(queries, found[~is_half & ~IS_NAMED_AFTER[found.entries["kind"]]]))
    if not cells:
        return found
    parts = KnownParts(gazetteer, {piece for cell in cells for piece in cell.pieces})
    nested = look_up([request for cell in cells for request in _requests(cell, parts)])
    is_code = among(nested.entries["role"], CODE_ROLES)
    nested = nested[_is_inside(nested) & ~is_code & (IS_LOC[nested.entries["kind"]] | _is_whole_name(nested))]
    is_replaced = np.isin(found.queries, nested.queries) & (is_half | ~_is_inside(found))
    return Candidates.join([found[~is_replaced], nested])


def _unexplained_cells(queries: Queries, found: Candidates) -> Iterator[_Cell]:
    is_unexplained = np.ones(len(queries), bool)
    is_unexplained[found.queries[_is_inside(found) & _is_whole_name(found)]] = False
    is_cell = queries.traits["mentions"] == 0
    for number in np.flatnonzero(is_unexplained).tolist():
        query = queries.items[number]
        if (
            not query.parsed
            or query.parsed[0].is_address
            or not (is_cell[number] or is_separated(query.cell))
        ):
            continue
        pieces = [
            words for piece in plain_pieces(query.cell) if (words := tuple(without_postcode(piece).split()))
        ]
        if 1 < sum(map(len, pieces)) <= _MOST_WORDS:
            yield _Cell(number, pieces)


def _requests(cell: _Cell, parts: KnownParts) -> Iterator[Request]:
    for by_piece in islice(product(*(parts.splits(piece, parts.names) for piece in cell.pieces)), _MOST_WAYS):
        keys = [key for split in by_piece for key in split]
        for at, head in enumerate(keys) if 1 < len(keys) <= _MOST_PARTS else ():
            others = [*reversed(keys[:at]), *keys[at + 1 :]]
            if parts.areas.issuperset(others) and (at == 0 or _may_come_later(head, by_piece)):
                qualifiers = (others[0], others[-1]) if len(others) > 1 else (others[0],)
                for reading in plain_readings(head, Cut.QUALIFIER, qualifiers):
                    yield Request(cell.query, 0, reading, spelling_hash(head))


def _may_come_later(head: str, by_piece: Sequence[Split]) -> bool:
    """Two unparted words are one name: "Texas Post". "Helsinki, Sweden" is a slip, and no restaurant."""
    if len(by_piece) == 1:
        return len(by_piece[0]) > len(("town", "place"))
    return head not in household_names() or all(
        key in household_names() for split in by_piece for key in split
    )


def _is_inside(found: Candidates) -> Mask:
    """Of all their qualifiers, if they have any."""
    matches = found.matches
    is_held = (matches["verdicts"] == Verdict.INSIDE) | (matches["qualifiers"] == NO_QUALIFIER)
    return np.asarray(is_held.all(axis=1))


def _is_half(queries: Queries, found: Candidates) -> Mask:
    """Found by one side of a slash, which may part two languages or, as in "Paris/Texas", two places."""
    is_half: Mask = (found.matches["form"] == Form.RESPELLED) & (found.matches["cut"] == Cut.NOTHING)
    is_half[is_half] = [is_separated(queries.items[number].cell) for number in found.queries[is_half]]
    return is_half


def _is_whole_name(found: Candidates) -> Mask:
    return np.asarray((found.entries["generic"] == 0) | (found.entries["generic"] == found.matches["sense"]))


def _is_mere_word(key: str) -> bool:
    """Some village bears any word, but "Central Texas" is not Central, Texas. "IN" may be a state."""
    return len(key) > len("in") and (key in _SIDE_WORDS or is_ordinary_word(key) or bool(sense_of_word(key)))
