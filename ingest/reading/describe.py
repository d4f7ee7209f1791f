"""All the work that one element needs by itself: its kind, names, shape and signs of prominence."""

from itertools import chain, pairwise
from typing import NamedTuple

import msgspec
import numpy as np
import shapely

from geolinker.arrays import among, run_starts
from geolinker.gazetteer.grams import name_id
from geolinker.gazetteer.ids import HASHED, NODE, RELATION, WAY
from geolinker.gazetteer.records import Trait
from geolinker.gazetteer.schema import encode_tags
from geolinker.ingest.elements import (
    ELEMENT,
    MEMBERSHIP,
    NAME,
    POINT_WKB,
    REFERENCE,
    Batch,
    Fault,
    Mark,
    Record,
    Table,
)
from geolinker.ingest.reading import geometry
from geolinker.ingest.reading import tags as tag_rules
from geolinker.ingest.reading.classify import classify, level_of
from geolinker.kinds import LINES, LOCATIONS, Kind
from geolinker.names.folding import fold
from geolinker.names.generics import split_generic
from geolinker.names.indexing import IndexName, Role, index_names

_NAME_BUCKET_SHIFT = 23  # names are spooled by the top bits of their ids, to be indexed a bucket at a time

_AREA_RELATIONS = ("multipolygon", "boundary")
_TAG_COLUMNS = [
    "name", "core", "wikidata", "lies_in", "spelling", "country", "kind", "level", "marks", "fault",
    "population", "languages", "flags",
]  # fmt: skip
_TAG_ROW = np.dtype([(column, ELEMENT[column]) for column in _TAG_COLUMNS])
_SKIPPED = {fault: (0, 0, 0, 0, 0, "", 0, 0, 0, fault, 0, 0, 0) for fault in Fault}
_OWN, _FORMER = int(Trait.OWN), int(Trait.FORMER)


class Described(NamedTuple):
    """A batch in columns. Offsets count from the start of `records`, and elements from the batch's first."""

    elements: Table
    records: bytes
    names: dict[int, tuple[Table, bytes]]  # by bucket: NAME rows, and their keys a line each
    references: Table
    memberships: Table


def describe(batch: Batch) -> Described:
    rows: list[tuple[object, ...]] = []
    records, references, names = [], [], []
    is_own = batch.type == HASHED
    for index, (_, _, _, tags, shape) in enumerate(batch.elements):
        kind, marks = (Kind[tags[tag_rules.OWN_KIND]], 0) if is_own else classify(tags, batch.type == NODE)
        kept = {key: tags[key] for key in filter(tag_rules.is_kept, tags)}
        keys = index_names(kept, kind) if kind and (shape or is_own) else []
        names.append(keys)
        if kind and keys:
            row, record = _from_tags(tags, kept, kind, marks, keys, is_own)
            references += [(key, index) for key in tag_rules.references(tags, kind)]
        else:
            fault = Fault.NOT_A_PLACE if not kind else Fault.NO_USABLE_NAME if shape else Fault.NO_LOCATION
            row, record = _SKIPPED[fault], Record()
        rows.append(row)
        records.append(record)

    elements = np.zeros(len(rows), ELEMENT)
    elements[_TAG_COLUMNS] = np.array(rows, _TAG_ROW)
    elements["id"], elements["version"], elements["source"] = np.array([raw[:3] for raw in batch.elements]).T
    for record, wkb in zip(records, _locate(batch, elements), strict=True):
        record.wkb = wkb
    return packed(elements, records, names, references, _memberships(batch))


def packed(
    elements: Table,
    records: list[Record],
    names: list[list[IndexName]],
    references: list[tuple[int, int]],
    memberships: list[tuple[int, ...]],
) -> Described:
    contents = list(map(msgspec.msgpack.Encoder().encode, records))
    elements["size"] = list(map(len, contents))
    elements["offset"] = np.cumsum(elements["size"]) - elements["size"]
    return Described(
        elements=elements,
        records=b"".join(contents),
        names=_bucketed(names),
        references=np.array(references, REFERENCE),
        memberships=np.array(memberships, MEMBERSHIP),
    )


def main_and_core(keys: list[IndexName]) -> tuple[IndexName, IndexName]:
    """The key of the main name, and that of the same without its generic word."""
    mains = [key for key in keys if key.role == Role.MAIN] or [
        min(keys, key=lambda key: (key.role, key.generic, key))
    ]
    main = next((key for key in mains if not key.generic), mains[0])
    return main, next((key for key in mains if key.generic), main)


def _from_tags(
    tags: dict[str, str], kept: dict[str, str], kind: Kind, marks: int, keys: list[IndexName], is_own: bool
) -> tuple[tuple[object, ...], Record]:
    """An element's _TAG_COLUMNS, and its record but for the shape."""
    name = tag_rules.display_name(tags)
    main, core = main_and_core(keys)
    item = tag_rules.wikidata_item(tags)
    country, lies_in = tag_rules.lies_in(tags)
    if kind in LOCATIONS and (own_country := tag_rules.own_country(tags)):
        country, marks = own_country, marks | Mark.CERTAIN_COUNTRY
    main_hash = tag_rules.key_hash(main.key)
    row = (
        main_hash,
        main_hash if core is main else tag_rules.key_hash(core.key),
        int(item[1:]) if item else 0,
        lies_in,
        main.spelling,
        country,
        kind,
        level_of(tags, kind, marks),
        marks,
        0,
        tag_rules.population_scale(tags),
        tag_rules.language_count(kept),
        tag_rules.traits(tags, kind) | _OWN * is_own | _FORMER * bool(marks & Mark.FORMER),
    )
    url = tags[tag_rules.OWN_URL] if is_own else None
    return row, Record(name=name, key=main.key, wikidata=item, url=url, tags=encode_tags(kept))


def _locate(batch: Batch, elements: Table) -> list[bytes]:
    """Fill in the columns that depend on shapes, and return the shapes as WKB."""
    raw = [element[4] for element in batch.elements]
    if batch.type == NODE:
        positions = [position or (0.0, 0.0) for position in raw]
        elements["lon"], elements["lat"] = lon_lat = np.array(positions).T
        elements["box"] = np.tile(lon_lat.T, 2)
        return [POINT_WKB.pack(1, 1, *position) for position in positions]
    tags = [element[3] for element in batch.elements]
    if batch.type == RELATION:
        built = [
            geometry.relation_shape(outline, its_tags.get("type") in _AREA_RELATIONS)
            for outline, its_tags in zip(raw, tags, strict=True)
        ]
        shapes, faults = (
            np.array([shape for shape, _ in built], object),
            np.array([fault for _, fault in built]),
        )
    elif batch.type == HASHED:
        shapes = geometry.own_shapes(raw)
        faults = np.zeros(len(shapes), np.uint8)
        elements["flags"][shapely.is_missing(shapes)] |= np.uint16(Trait.ALIAS)
    else:
        stated = np.array([its_tags.get("area", "") for its_tags in tags])
        is_area = (stated == "yes") | ((stated != "no") & ~among(elements["kind"], LINES))
        shapes, faults = geometry.way_shapes(raw, is_area | (elements["kind"] == Kind.BRIDGE))
    elements["fault"] = np.where(elements["fault"], elements["fault"], faults)
    located = ~shapely.is_missing(shapes)
    if located.any():
        lat, lon, radius = geometry.measure(shapes[located])
        elements["lat"][located], elements["lon"][located], elements["radius"][located] = lat, lon, radius
        elements["box"][located] = shapely.bounds(shapes[located])
    elements["marks"][shapely.get_dimensions(shapes) == 2] |= Mark.POLYGON
    if batch.type != HASHED:
        _settle_by_shape(batch, elements)
        _tell_streets_from_squares(batch, elements, shapes)
    return [wkb or b"" for wkb in shapely.to_wkb(shapes, byte_order=1)]


def _settle_by_shape(batch: Batch, elements: Table) -> None:
    """Tell borders from divisions, and give a clipped division its label or centre for a point."""
    is_open = elements["marks"] & (Mark.BOUNDARY | Mark.POLYGON) == Mark.BOUNDARY
    for index in np.flatnonzero(is_open & (elements["fault"] != Fault.NO_LOCATION)):
        element, (_, _, _, tags, outline) = elements[index], batch.elements[index]
        if batch.type == WAY:
            is_border = element["fault"] != Fault.CLIPPED or not ("place" in tags or "wikidata" in tags)
        else:
            has_code = element["marks"] & Mark.CERTAIN_COUNTRY
            is_border = tags.get("type") == "multilinestring" or (
                element["kind"] == Kind.COUNTRY and not has_code
            )
            centres = [
                point for role in ("label", "admin_centre") for point in outline.points if point[2] == role
            ]
            if centres:
                is_border = False
                element["lon"], element["lat"] = centres[0][:2]
                element["marks"] |= Mark.CENTRED
        if is_border:
            element["fault"] = Fault.BORDER_LINE


def _tell_streets_from_squares(batch: Batch, elements: Table, shapes: geometry.Shapes) -> None:
    """A road that is mapped as an area is a square only if it has the name or the shape of one."""
    for index in np.flatnonzero((elements["kind"] == Kind.SQUARE) & (elements["marks"] & Mark.POLYGON > 0)):
        tags = batch.elements[index][3]
        _, sense = split_generic(fold(tag_rules.display_name(tags)))
        is_stated = tags.get("place") == "square" or (sense and Kind.SQUARE in sense.kinds)
        if not is_stated and geometry.is_strip(shapes[index]):
            elements["kind"][index] = Kind.STREET


def _memberships(batch: Batch) -> list[tuple[int, ...]]:
    outlines = [raw[4] for raw in batch.elements] if batch.type == RELATION else []
    return [(index, *tie) for index, outline in enumerate(outlines) for tie in outline.ties]


def _bucketed(names: list[list[IndexName]]) -> dict[int, tuple[Table, bytes]]:
    flat = list(chain.from_iterable(names))
    if not flat:
        return {}
    keys, roles, generics, spellings = zip(*flat, strict=True)
    rows = np.empty(len(flat), NAME)
    rows["id"] = list(map(name_id, "\n".join(keys).replace(" ", "").split("\n")))
    rows["element"] = np.repeat(np.arange(len(names)), list(map(len, names)))
    rows["role"], rows["generic"], rows["spelling"] = roles, generics, spellings
    order = np.argsort(rows["id"])
    rows, lines = rows[order], np.array(keys, object)[order].tolist()
    buckets = rows["id"] >> _NAME_BUCKET_SHIFT
    return {
        int(buckets[start]): (rows[start:end], "\n".join([*lines[start:end], ""]).encode())
        for start, end in pairwise([*run_starts(buckets).tolist(), len(rows)])
    }
