"""The stored places, and every question that can be asked of them."""

import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from geolinker.arrays import BYTE_VALUES, Indexes, take
from geolinker.documents.urls import source_of
from geolinker.errors import GazetteerError
from geolinker.gazetteer import facts
from geolinker.gazetteer.database import DEFAULT_FILE, Database, Locations, locations_of
from geolinker.gazetteer.extents import joint_extent
from geolinker.gazetteer.houses import Houses, street_id
from geolinker.gazetteer.ids import branch_id, code_id, url_id
from geolinker.gazetteer.manifest import GazetteerInfo
from geolinker.gazetteer.records import Box, Circle, Entries, Place, Point, prominence
from geolinker.gazetteer.similar_names import similar_names
from geolinker.gazetteer.spatial_search import Nearby
from geolinker.gazetteer.stack import Stack
from geolinker.gazetteer.store import NoGazetteerError
from geolinker.gazetteer.word_search import WordQuery
from geolinker.gazetteer.world import World, is_world_wanted
from geolinker.kinds import Kind

if TYPE_CHECKING:
    from shapely import Geometry


class _Snapshot(NamedTuple):
    infos: list[GazetteerInfo]
    stack: Stack


class Gazetteer:
    """The databases at `db`, each a SQLite file or a postgresql:// URL, over the built-in world.

    With no `db`, it reads $GEOLINKER_DB, or else geolinker.db if there is one. `world=False` leaves the world
    out, as does $GEOLINKER_NO_WORLD. Threads may share it. It sees a new generation at its next read, unless
    that read is inside a `snapshot`. Its mappings leave out what it does not have.
    """

    def __init__(self, db: Locations = None, *, world: bool | None = None) -> None:
        locations = locations_of(db)
        self.has_world = is_world_wanted() if world is None else world
        if not locations and not self.has_world:
            raise NoGazetteerError(DEFAULT_FILE)
        self._databases = [*map(Database, locations), *([World()] if self.has_world else [])]
        self._thread = threading.local()
        try:
            self.info()
        except GazetteerError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for database in self._databases:
            database.close()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """All reads of this thread inside it see one generation. It may be nested."""
        with self._snapshot():
            yield

    @property
    def generation(self) -> str:
        """Changes when the data of any layer does."""
        with self._snapshot() as snapshot:
            return " ".join(info.generation for info in snapshot.infos)

    @property
    def extent(self) -> Box | None:
        """Where the places of the extracts and lists are, or None if there is only the world."""
        with self._stack() as stack:
            return joint_extent(layer.info.extent for layer in (*stack.own, *stack.extracts))

    def info(self) -> GazetteerInfo:
        """Of the highest database."""
        with self._snapshot() as snapshot:
            return snapshot.infos[0]

    def infos(self) -> list[tuple[str | Path, GazetteerInfo]]:
        """The location and the contents of each database, with the world last."""
        with self._snapshot() as snapshot:
            return list(zip((database.location for database in self._databases), snapshot.infos, strict=True))

    def entries(self, keys: Sequence[str]) -> tuple[Entries, Indexes]:
        """Each folded key's entries, and how many each has. Spaces in keys are ignored."""
        with self._stack() as stack:
            return stack.entries(keys)

    def similar_names(self, keys: Sequence[str], limit: int, local: Collection[str] = ()) -> list[list[str]]:
        """For each folded key, stored keys that are close to it or contain it, best first.

        The keys in `local` are not looked for in the world, where there are other layers.
        """
        with self._stack() as stack:
            return similar_names(stack, keys, limit, local)

    def names_with_words(self, queries: Sequence[WordQuery], limit: int) -> list[list[str]]:
        """For each query, up to `limit` keys from each layer that share its rarest terms.

        Towns are left out.
        """
        with self._stack() as stack:
            by_layer = [layer.names_with_words(queries, limit) for layer in stack.layers]
        found = zip(queries, *by_layer, strict=True)
        return [list(dict.fromkeys(key for keys in its for key in keys)) for _, *its in found]

    def term_frequencies(self, terms: Collection[str]) -> dict[str, int]:
        """How many names have each term."""
        with self._stack() as stack:
            by_layer = [layer.term_frequencies(list(terms)) for layer in stack.layers]
        return {term: sum(counts) for term, *counts in zip(terms, *by_layer, strict=True)}

    def around(self, circles: Sequence[Circle], limit: int) -> tuple[Entries, Indexes, list[str]]:
        """Each circle's places, nearest first; how many each has; and the key of each place's main name."""
        with self._stack() as stack:
            by_layer = [layer.around(circles, limit) for layer in stack.layers]
            found = Nearby.join(by_layer)
            rows, entries = stack.merged([part.entries for part in by_layer], found.circles)
        found = found.chosen(rows)._replace(entries=entries).nearest(circles, limit)
        return found.entries, np.bincount(found.circles, minlength=len(circles)), found.keys

    def in_box(self, box: Box, *, kinds: Sequence[Kind] = (), limit: int, world: bool = True) -> list[Place]:
        """The places whose point is in the box, most prominent first.

        `world=False` passes over the world's.
        """
        with self._stack() as stack:
            by_layer = [
                layer.in_box(box, kinds, limit * (world or layer is not stack.world))
                for layer in stack.layers
            ]
            _, entries = stack.merged(by_layer, np.zeros(sum(map(len, by_layer)), np.int64))
            ids = entries["place"][np.lexsort((entries["place"], -prominence(entries)))[:limit]].tolist()
            places = self.places(ids)
        return [places[place] for place in ids]

    def shapes_in(self, box: Box, *, kinds: Sequence[Kind], limit: int, world: bool) -> list["Geometry"]:
        """The geometries of the most prominent places whose extent meets the box, wherever their points are.

        They are the world's alone with `world`, and otherwise those of the other layers, `limit` from each.
        """
        import shapely

        with self._stack() as stack:
            layers = [layer for layer in stack.layers if (layer is stack.world) == world]
            return [shapely.from_wkb(wkb) for layer in layers for wkb in layer.shapes_in(box, kinds, limit)]

    def holding(self, points: Sequence[Point], kinds: Collection[Kind]) -> tuple[Entries, Indexes]:
        """The areas of these kinds whose outlines hold each point, smallest first, and how many each has."""
        with self._stack() as stack:
            by_layer = [layer.holding(points, kinds) for layer in stack.layers]
            numbers = np.concatenate([np.empty(0, np.int64), *(numbers for numbers, _ in by_layer)])
            rows, entries = stack.merged([areas for _, areas in by_layer], numbers)
        if stack.world and len(by_layer) > 1:
            # The world's coarse outline of a commune yields to an extract's exact one of the next commune.
            is_exact = rows < len(numbers) - len(by_layer[-1][0])
            levels = np.ravel_multi_index((numbers[rows], entries["kind"]), (len(points) or 1, BYTE_VALUES))
            is_kept = is_exact | ~np.isin(levels, levels[is_exact])
            rows, entries = rows[is_kept], take(entries, is_kept)
        order = np.lexsort((entries["radius"], numbers[rows]))
        return take(entries, order), np.bincount(numbers[rows], minlength=len(points))

    def houses(self, streets: Iterable[str]) -> dict[str, Houses]:
        """The house numbers on the streets that have each folded key."""
        ids = {key: street_id(key) for key in set(streets)}
        with self._stack() as stack:
            by_layer = [layer.houses(ids.values()) for layer in stack.extracts]
        found = {key: [layer[id] for layer in by_layer if id in layer] for key, id in ids.items()}
        return {key: Houses.join(layers) for key, layers in found.items() if layers}

    def main_entries(self, ids: Sequence[int]) -> Entries:
        """The entry of each of these places, which the gazetteer has to have, under its main name."""
        with self._stack() as stack:
            return facts.main_entries(stack, ids)

    def places(self, ids: Iterable[int]) -> dict[int, Place]:
        with self._stack() as stack:
            return facts.places(stack, ids)

    def places_by_url(self, urls: Iterable[str]) -> dict[str, Place]:
        """By the URL of any member of its group, of its Wikidata, Wikipedia or GeoNames page, or a user's.

        A web site that several own places share stands for none of them. Each has its `branch_url`.
        """
        keys = {url: branch_id(url) or url_id(url) for url in urls}
        found = self.places_referred_to(set(keys.values()))
        return {
            url: places[0]
            for url, key in keys.items()
            if (places := found.get(key)) and (len(places) == 1 or source_of(url) != "web")
        }

    def places_by_code(self, code: str) -> list[Place]:
        """The places with this ISO 3166-1 (alpha-2 or alpha-3) or ISO 3166-2 code, most prominent first."""
        key = code_id(code)
        return self.places_referred_to([key]).get(key, [])

    def places_referred_to(self, ids: Collection[int]) -> dict[int, list[Place]]:
        """By the `url_id` or `code_id` of anything that stands for them, most prominent first."""
        with self._stack() as stack:
            found = {key: dict.fromkeys(one.place for one in its) for key, its in stack.locate(ids).items()}
            places = self.places(place for its in found.values() for place in its)
        return {key: [places[place] for place in its] for key, its in found.items()}

    def geometries(self, ids: Iterable[int]) -> dict[int, "Geometry"]:
        """The geometry of each place's whole group, in longitude and latitude.

        Where an extract has only the edge of a place, this is the world's.
        """
        import shapely

        with self._stack() as stack:
            return {place: shapely.from_wkb(wkb) for place, wkb in facts.shapes(stack, ids).items()}

    def tags(self, ids: Iterable[int]) -> dict[int, dict[str, str]]:
        """Every name of each place, the world's included, and the tags that tell it from its namesakes."""
        with self._stack() as stack:
            return facts.tags(stack, ids)

    def names_in(self, language: str, ids: Iterable[int]) -> dict[int, str]:
        """The name of each place in one language, which may be the world's."""
        with self._stack() as stack:
            return facts.names_in(stack, language, ids)

    @contextmanager
    def _stack(self) -> Iterator[Stack]:
        with self._snapshot() as snapshot:
            yield snapshot.stack

    @contextmanager
    def _snapshot(self) -> Iterator[_Snapshot]:
        if snapshot := getattr(self._thread, "snapshot", None):
            yield snapshot
            return
        with ExitStack() as reading:
            generations = [reading.enter_context(database.current()) for database in self._databases]
            own, bases = (
                [g.layers[name] for g in generations if name in g.layers] for name in ("own", "base")
            )
            world = bases.pop() if self.has_world else None
            self._thread.snapshot = snapshot = _Snapshot(
                [g.info for g in generations], Stack(own, bases, world)
            )
            try:
                yield snapshot
            finally:
                self._thread.snapshot = None
