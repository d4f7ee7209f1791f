"""All the work that one element needs by itself: its kind, names, shape and signs of prominence."""

from itertools import chain, compress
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
from geolinker.ingest.reading.classify import CLASSIFYING_KEYS, CROSSING_KEYS, classify, level_of
from geolinker.ingest.reading.names import Names, bucketed
from geolinker.kinds import LINES, LOCATIONS, Kind
from geolinker.names.columns import TagTable
from geolinker.names.folding import fold
from geolinker.names.generics import split_generic
from geolinker.names.index_keys import Keys, index_keys, mains_and_cores

_AREA_RELATIONS = ("multipolygon", "boundary")
_CLASS = np.dtype([(column, ELEMENT[column]) for column in ("kind", "marks", "level")])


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
    tags, is_own = TagTable(batch.tags), batch.type == HASHED
    elements = np.zeros(len(batch.ids), ELEMENT)
    elements[list(_CLASS.names or ())] = _classes(tags, batch.type)
    kinds, has_shape = elements["kind"].copy(), np.fromiter(map(bool, batch.shapes), bool, len(elements))
    keys = index_keys(tags, kinds)
    keys = keys.take(((kinds > 0) & (has_shape | is_own))[keys.owners])
    mains, cores = mains_and_cores(keys)
    main_keys = np.full(len(elements), "", object)
    main_keys[mains.owners], elements["spelling"][mains.owners] = mains.texts, mains.spellings
    for column, chosen in (("name", mains), ("core", cores)):
        elements[column][chosen.owners] = list(map(tag_rules.key_hash, chosen.texts))
    items, elements["wikidata"] = tag_rules.wikidata_items(tags)
    _fill_from_tags(elements, tags, is_own)

    is_lost = ~main_keys.astype(bool)
    faults = np.select([kinds == 0, has_shape], [Fault.NOT_A_PLACE, Fault.NO_USABLE_NAME], Fault.NO_LOCATION)
    elements[is_lost] = 0
    elements["id"], elements["fault"] = batch.ids, faults * is_lost
    records = [
        Record(name=name, key=key, wikidata=item, tags=kept, wkb=wkb)
        for name, key, item, kept, wkb in zip(
            map(tag_rules.display_name, batch.tags),
            main_keys.tolist(),
            items.tolist(),
            map(encode_tags, tag_rules.kept_tags(tags)),
            _locate(batch, elements) if len(elements) else (),
            strict=True,
        )
    ]
    for record, its_tags in zip(records, batch.tags, strict=True) if is_own else ():
        record.url = its_tags.get(tag_rules.OWN_URL)
    return packed(elements, records, keys, tag_rules.references(tags, kinds), _memberships(batch))


def packed(
    elements: Table, records: list[Record], keys: Keys, references: Table, memberships: Table
) -> Described:
    """The owners of the keys and the elements of the references are positions."""
    is_skipped, ids = among(elements["fault"], SKIPPING_FAULTS), elements["id"]
    skipped = np.empty(is_skipped.sum(), SKIPPED)
    skipped["element"], skipped["fault"] = ids[is_skipped], elements["fault"][is_skipped]
    contents = list(map(msgspec.msgpack.Encoder().encode, compress(records, (~is_skipped).tolist())))
    references = take(references, ~is_skipped[references["element"]])
    references["element"] = ids[references["element"]]
    return Described(
        elements=take(elements, ~is_skipped),
        records=b"".join(contents),
        record_sizes=lengths_of(contents),
        names=bucketed(ids, keys.take(~is_skipped[keys.owners])),
        references=references,
        memberships=memberships[~np.isin(memberships["element"], skipped["element"])],
        skipped=skipped,
    )


def _classes(tags: TagTable, element_type: int) -> Table:
    """Most elements have the same telling tags as many others. What is no place has the kind 0."""

    def class_of(its_tags: dict[str, str]) -> tuple[int, int, int]:
        is_own, is_node = element_type == HASHED, element_type == NODE
        kind, marks = (Kind[its_tags[tag_rules.OWN_KIND]], 0) if is_own else classify(its_tags, is_node)
        return (kind, marks, level_of(its_tags, kind, marks)) if kind else (0, 0, 0)

    combinations, which = tags.combinations(CLASSIFYING_KEYS | {tag_rules.OWN_KIND})
    crossings = np.flatnonzero(tags.has(*CROSSING_KEYS))
    which[crossings] = len(combinations) + np.arange(len(crossings))
    combinations += [tags.places[element] for element in crossings.tolist()]
    return take(np.array(list(map(class_of, combinations)), _CLASS), which)


def _fill_from_tags(elements: Table, tags: TagTable, is_own: bool) -> None:
    elements[["country", "lies_in"]] = tag_rules.lies_in(tags)
    countries = tag_rules.own_countries(tags)
    is_certain = among(elements["kind"], LOCATIONS) & (countries != b"")
    elements["country"][is_certain] = countries[is_certain]
    elements["marks"][is_certain] |= Mark.CERTAIN_COUNTRY
    inhabited, populations = tags.column("population")
    elements["population"][inhabited] = list(map(tag_rules.population_scale, populations))
    elements["languages"] = tag_rules.language_counts(tags)
    elements["flags"] = tag_rules.traits(tags, elements["kind"]) | Trait.OWN.value * is_own
    elements["flags"][elements["marks"] & Mark.FORMER > 0] |= Trait.FORMER.value


def _locate(batch: Batch, elements: Table) -> list[bytes]:
    """Fill in the columns that depend on shapes, and return the shapes as WKB."""
    raw, tags = batch.shapes, batch.tags
    if batch.type == NODE:
        positions = chain.from_iterable([position or (0.0, 0.0) for position in raw])
        lon_lat = np.fromiter(positions, float).reshape(-1, 2)
        elements["lon"], elements["lat"], elements["box"] = *lon_lat.T, np.tile(lon_lat, 2)
        return list(map(point_wkb, *lon_lat.T.tolist()))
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
