"""Index the built-in world, as the base layer of a SQLite gazetteer."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from geolinker.arrays import among
from geolinker.collector import seldom_collecting
from geolinker.gazetteer.ids import url_id
from geolinker.gazetteer.manifest import SourceInfo
from geolinker.gazetteer.records import PARENT_SLOTS, Trait, identity_of
from geolinker.gazetteer.schema import Columns, encode_tags
from geolinker.gazetteer.world import world_generation
from geolinker.ingest.arranging.arrangement import Arrangement
from geolinker.ingest.arranging.places import Places
from geolinker.ingest.build import layer_info, publish
from geolinker.ingest.elements import MEMBERSHIP, Record, point_wkb
from geolinker.ingest.reading.catalogue import Catalogue, catalogue_of
from geolinker.ingest.reading.describe import Described, packed
from geolinker.ingest.reading.tags import wikidata_items
from geolinker.ingest.sources import now
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.world.columns import locate, other_countries
from geolinker.ingest.world.places import WORLD_FILE, WorldPlace, numbers_in, read_block, world_parts
from geolinker.ingest.world.sketches import Sketches
from geolinker.ingest.world.stored import PIECES, block_columns, bucket_columns
from geolinker.ingest.writing.layer import Layout, write_layer
from geolinker.ingest.writing.sqlite import sqlite_writer
from geolinker.kinds import LARGE_DIVISIONS
from geolinker.names.columns import TagTable
from geolinker.names.index_keys import index_keys, mains_and_cores

_DECIMALS = 4
_KEPT_SECONDS = 30 * 24 * 3600  # another release's index, which another environment may still use


class _Setting(NamedTuple):
    """Where a place lies, which the world states and an extract leaves to be worked out."""

    divisions: tuple[int, ...]  # their ids, largest first
    other_country: str


def index_world(path: Path) -> None:
    with sqlite_writer(path) as writer, seldom_collecting():
        workspace = Workspace(writer.scratch, input_bytes=WORLD_FILE.stat().st_size)
        settings: dict[int, _Setting] = {}

        def batches() -> Iterator[Described]:
            for described, of_part, blocks in workspace.mapped(_describe_part, world_parts()):
                settings.update(of_part)
                writer.write(PIECES, blocks)
                yield described

        writer.start_empty()
        catalogue = catalogue_of(batches(), workspace)
        for bucket in catalogue.names.buckets():
            writer.write(PIECES, bucket_columns(bucket, catalogue.names_in(bucket).rows))
        layout = Layout(catalogue, _arrange(catalogue, settings))
        layer = replace(layer_info(layout), names=write_layer(writer, "base", layout, workspace))
        generation = world_generation()
        source = SourceInfo("built in", "world", generation.rpartition("-")[2], now(), name="world")
        publish(writer, {"base": layer}, [source], generation)
    for other in path.parent.glob("world-*.db"):
        with suppress(OSError):
            if other.stat().st_atime < time.time() - _KEPT_SECONDS:
                other.unlink()


def _describe_part(numbers: list[int]) -> tuple[Described, dict[int, _Setting], Columns]:
    blocks = {number: read_block(number) for number in numbers}
    of_blocks = {
        number: Sketches.of(places, numbers_in(number, np.arange(len(places))))
        for number, places in blocks.items()
    }
    places, sketches = list(chain(*blocks.values())), Sketches.join(list(of_blocks.values()))
    for place in places:  # they are stored as binary fractions, whose further digits mean nothing
        place.lat, place.lon = round(place.lat, _DECIMALS), round(place.lon, _DECIMALS)
    tags, elements = TagTable([place.tags for place in places]), sketches.columns.copy()
    locate(elements, places)
    keys = index_keys(tags, elements["kind"])
    mains, _ = mains_and_cores(keys)
    elements["spelling"] = mains.spellings
    records = list(map(_record, places, mains.texts, wikidata_items(tags)[0]))
    described = packed(elements, records, keys, sketches.reference_table(), np.empty(0, MEMBERSHIP))

    ids = {url: url_id(url) for url in {url for place in places for url in place.divisions}}
    settings = [
        _Setting(tuple(map(ids.__getitem__, place.divisions)), next(iter(other_countries(place)), ""))
        for place in places
    ]
    return described, dict(zip(elements["id"].tolist(), settings, strict=True)), block_columns(of_blocks)


def _record(place: WorldPlace, key: str, item: str | None) -> Record:
    return Record(
        name=place.tags["name"],
        key=key,
        wikidata=item,
        url=place.url,
        same_urls=tuple(place.same_urls),
        tags=encode_tags(
            place.tags | {"population": str(place.population)} if place.population else place.tags
        ),
        wkb=place.wkb or point_wkb(place.lon, place.lat),
    )


def _arrange(catalogue: Catalogue, settings: dict[int, _Setting]) -> Arrangement:
    elements = catalogue.elements
    each = np.arange(len(elements))
    places = Places(elements, each, np.arange(len(elements) + 1), of_element=each, anchors=each)
    arrangement = Arrangement.of(places, elements)
    entries = arrangement.entries
    numbers = {setting: number for number, setting in enumerate(set(settings.values()))}
    chosen = np.array([numbers[settings[place]] for place in entries["place"].tolist()])

    divisions = np.flatnonzero(
        np.isin(entries["place"], [d for setting in numbers for d in setting.divisions])
    )
    records = catalogue.records(divisions)
    names = {
        place: record.name
        for place, record in zip(entries["place"][divisions].tolist(), records, strict=True)
    }
    parents = np.zeros((len(numbers), PARENT_SLOTS), np.uint32)
    for row, setting in zip(parents, numbers, strict=True):
        row[: len(setting.divisions)] = identity_of(np.array(setting.divisions[-PARENT_SLOTS:], np.int64))
    chains = (tuple(names[division] for division in reversed(setting.divisions)) for setting in numbers)

    entries["parents"] = parents[chosen]
    entries["other_country"] = np.array([setting.other_country for setting in numbers], "S2")[chosen]
    arrangement.chains[:], arrangement.sites["chain"] = chains, chosen
    entries["flags"][divisions] |= np.uint16(Trait.DIVISION)
    entries["flags"][among(entries["kind"], LARGE_DIVISIONS)] |= np.uint16(Trait.DIVISION)
    return arrangement
