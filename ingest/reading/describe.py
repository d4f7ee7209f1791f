"""All the work that one element needs by itself: its kind, names, shape and signs of prominence."""

from itertools import compress
from typing import NamedTuple

import msgspec
import numpy as np
import shapely

from geolinker.arrays import Indexes, among, lengths_of, take
from geolinker.gazetteer.ids import HASHED, NODE, RELATION, WAY
from geolinker.gazetteer.records import Trait
from geolinker.gazetteer.schema import encode_tags
from geolinker.ingest.elements import (
    ELEMENT,
    MEMBERSHIP,
    REFERENCE,
    SKIPPED,
    SKIPPING_FAULTS,
    Batch,
    Fault,
    Mark,
    Record,
    Table,
    point_wkb,
)
from geolinker.ingest.reading import geometry
from geolinker.ingest.reading import tags as tag_rules
from geolinker.ingest.reading.classify import classify, level_of
from geolinker.ingest.reading.names import Names, bucketed
from geolinker.kinds import LINES, LOCATIONS, Kind
from geolinker.names.folding import fold
from geolinker.names.generics import split_generic
from geolinker.names.indexing import IndexName, Role, index_names

_AREA_RELATIONS = ("multipolygon", "boundary")
_OWN, _FORMER = int(Trait.OWN), int(Trait.FORMER)


class _FromTags(NamedTuple):
    """The columns of ELEMENT that depend on tags alone."""

    name: int = 0
    core: int = 0
    wikidata: int = 0
    lies_in: list[int] | int = 0
    spelling: int = 0
    country: str = ""
    kind: int = 0
    level: int = 0
    marks: int = 0
    fault: int = 0
    population: int = 0
    languages: int = 0
    flags: int = 0


_FROM_TAGS = np.dtype([(column, ELEMENT[column]) for column in _FromTags._fields])


class Described(NamedTuple):
    """A batch in columns. Of the elements that are no place, there is only why."""

    elements: Table
    records: bytes  # encoded, one after another
    record_sizes: Indexes
    names: dict[int, Names]  # by bucket
    references: Table
    memberships: Table
    skipped: Table


def describe(batch: Batch) -> Described:
    rows: list[_FromTags] = []
    records, references, names = [], [], []
    is_own = batch.type == HASHED
    for element, tags, shape in zip(batch.ids, batch.tags, batch.shapes, strict=True):
        kind, marks = (Kind[tags[tag_rules.OWN_KIND]], 0) if is_own else classify(tags, batch.type == NODE)
        kept = {key: tags[key] for key in filter(tag_rules.is_kept, tags)}
        keys = index_names(kept, kind) if kind and (shape or is_own) else []
        names.append(keys)
        if kind and keys:
            row, record = _from_tags(tags, kept, kind, marks, keys, is_own)
            references += [(key, element) for key in tag_rules.references(tags, kind)]
        else:
            fault = Fault.NOT_A_PLACE if not kind else Fault.NO_USABLE_NAME if shape else Fault.NO_LOCATION
            row, record = _FromTags(fault=fault), Record()
        rows.append(row)
        records.append(record)

    elements = np.zeros(len(rows), ELEMENT)
    elements[list(_FromTags._fields)] = np.array(rows, _FROM_TAGS)
    elements["id"] = batch.ids
    for record, wkb in zip(records, _locate(batch, elements) if rows else (), strict=True):
        record.wkb = wkb
    return packed(elements, records, names, np.array(references, REFERENCE), _memberships(batch))


def packed(
    elements: Table,
    records: list[Record],
    names: list[list[IndexName]],
    references: Table,
    memberships: Table,
) -> Described:
    is_skipped = among(elements["fault"], SKIPPING_FAULTS)
    skipped = np.empty(is_skipped.sum(), SKIPPED)
    skipped["element"], skipped["fault"] = elements["id"][is_skipped], elements["fault"][is_skipped]
    elements, is_kept = take(elements, ~is_skipped), (~is_skipped).tolist()
    contents = list(map(msgspec.msgpack.Encoder().encode, compress(records, is_kept)))
    return Described(
        elements=elements,
        records=b"".join(contents),
        record_sizes=lengths_of(contents),
        names=bucketed(elements["id"], list(compress(names, is_kept))),
        references=references[~np.isin(references["element"], skipped["element"])],
        memberships=memberships[~np.isin(memberships["element"], skipped["element"])],
        skipped=skipped,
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
) -> tuple[_FromTags, Record]:
    """An element's columns, and its record but for the shape."""
    name = tag_rules.display_name(tags)
    main, core = main_and_core(keys)
    item = tag_rules.wikidata_item(tags)
    country, lies_in = tag_rules.lies_in(tags)
    if kind in LOCATIONS and (own_country := tag_rules.own_country(tags)):
        country, marks = own_country, marks | Mark.CERTAIN_COUNTRY
    main_hash = tag_rules.key_hash(main.key)
    row = _FromTags(
        name=main_hash,
        core=main_hash if core is main else tag_rules.key_hash(core.key),
        wikidata=int(item[1:]) if item else 0,
        lies_in=lies_in,
        spelling=main.spelling,
        country=country,
        kind=kind,
        level=level_of(tags, kind, marks),
        marks=marks,
        population=tag_rules.population_scale(tags),
        languages=tag_rules.language_count(kept),
        flags=tag_rules.traits(tags, kind) | _OWN * is_own | _FORMER * bool(marks & Mark.FORMER),
    )
    url = tags[tag_rules.OWN_URL] if is_own else None
    return row, Record(name=name, key=main.key, wikidata=item, url=url, tags=encode_tags(kept))


def _locate(batch: Batch, elements: Table) -> list[bytes]:
    """Fill in the columns that depend on shapes, and return the shapes as WKB."""
    raw, tags = batch.shapes, batch.tags
    if batch.type == NODE:
        positions = [position or (0.0, 0.0) for position in raw]
        elements["lon"], elements["lat"] = lon_lat = np.array(positions).T
        elements["box"] = np.tile(lon_lat.T, 2)
        return [point_wkb(*position) for position in positions]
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
        element, tags, outline = elements[index], batch.tags[index], batch.shapes[index]
        if batch.type == WAY:
            is_border = element["fault"] != Fault.CLIPPED or not ("place" in tags or "wikidata" in tags)
        else:
            has_code = element["marks"] & Mark.CERTAIN_COUNTRY
            is_border = tags.get("type") == "multilinestring" or (
                element["kind"] == Kind.COUNTRY and not has_code
            )
            centres = [
                point for role in ("label", "admin_centre") for point in outline.points if point.role == role
            ]
            if centres:
                is_border = False
                element["lon"], element["lat"] = centres[0].lon, centres[0].lat
                element["marks"] |= Mark.CENTRED
        if is_border:
            element["fault"] = Fault.BORDER_LINE


def _tell_streets_from_squares(batch: Batch, elements: Table, shapes: geometry.Shapes) -> None:
    """A road that is mapped as an area is a square only if it has the name or the shape of one."""
    for index in np.flatnonzero((elements["kind"] == Kind.SQUARE) & (elements["marks"] & Mark.POLYGON > 0)):
        tags = batch.tags[index]
        _, sense = split_generic(fold(tag_rules.display_name(tags)))
        is_stated = tags.get("place") == "square" or (sense and Kind.SQUARE in sense.kinds)
        if not is_stated and geometry.is_strip(shapes[index]):
            elements["kind"][index] = Kind.STREET


def _memberships(batch: Batch) -> Table:
    outlines = zip(batch.ids, batch.shapes, strict=True) if batch.type == RELATION else ()
    rows = [(relation, member, tie) for relation, outline in outlines for member, tie in outline.ties.items()]
    return np.array(rows, MEMBERSHIP)
