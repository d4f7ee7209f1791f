"""ATD-MCL's entities, to and from clusters."""

import re
from collections.abc import Iterable

import msgspec

from geolinker.documents.codec import from_json_value, to_json_value
from geolinker.documents.formats.atd import references
from geolinker.documents.formats.atd.fields import Fields, carried, checked, without
from geolinker.documents.model import Cluster, Document, Mention, merged_type
from geolinker.errors import InputError
from geolinker.notices import quoted

_HAS_NAME = "atd_has_name"
_PAIRS = "coref_attr_pairs"


class _Entity(msgspec.Struct):
    member_mention_ids: list[str] = []
    normalized_name: str | None = None
    entity_type_merged: str | None = None
    has_name: bool | None = None
    coref_attr_pairs: str | None = None


class _HasName(msgspec.Struct):
    value: bool
    mentions: list[str]


def stated_has_name(cluster: Cluster) -> bool | None:
    """ATD-MCL's `has_name`, in the few clusters where it differs from what their mentions' tags say."""
    stated = carried(cluster.extra[_HAS_NAME], _HasName) if _HAS_NAME in cluster.extra else None
    return stated.value if stated and stated.mentions == cluster.mentions else None


def attributes_in(clusters: Iterable[Cluster], mentions: dict[str, Mention]) -> set[str]:
    """The mentions that join by COREF_ATTR: each pair's second, unless that is its only name."""
    return {
        first if mentions[second].is_name and not mentions[first].is_name else second
        for cluster in clusters
        for first, second in cluster.attributive_pairs
    }


def read(entities: dict[str, Fields], mentions: dict[str, Mention]) -> list[Cluster]:
    is_linked = _went_through_linking(entities)
    clusters = []
    for entity_id, fields in entities.items():
        try:
            cluster = _read_entity(entity_id, fields, mentions)
            cluster.link = references.read(fields, entities) if is_linked else None
        except InputError as error:
            raise InputError(error.cause, f"entity {quoted(entity_id)}") from None
        clusters.append(cluster)
    for mention_id in attributes_in(clusters, mentions):
        mentions[mention_id].attributive = True
    return clusters


def write(document: Document, *, is_native: bool) -> dict[str, Fields]:
    """`is_native` says that the document came from ATD-MCL, and so already has the ids that it should."""
    mentions = document.mentions_by_id()
    clusters = {cluster.id: cluster for cluster in document.clusters or ()}
    entities = {}
    for cluster in clusters.values():
        entities[cluster.id] = {
            **({} if is_native else {"original_entity_id": cluster.id}),
            **_write_entity(cluster, mentions),
            **references.write(cluster.link, clusters),
            "member_mention_ids": cluster.mentions,
        }
    # Readers take an entity with no reference for NOT_FOUND only in a document that was linked.
    linked = [cluster.id for cluster in clusters.values() if cluster.link]
    if linked and not _went_through_linking(entities):
        entities[linked[0]]["normalized_name"] = ""
    if _went_through_linking(entities):
        for unlinked in clusters.keys() - linked:
            entities[unlinked]["has_reference"] = None
    return entities


def _went_through_linking(entities: dict[str, Fields]) -> bool:
    return any("normalized_name" in fields or "best_ref_type" in fields for fields in entities.values())


def _has_name(members: Iterable[str], mentions: dict[str, Mention]) -> bool:
    return any(mentions[member].is_name for member in members if member in mentions)


def _read_entity(entity_id: str, fields: Fields, mentions: dict[str, Mention]) -> Cluster:
    entity = checked(fields, _Entity)
    value = without(fields, *entity.__struct_fields__, *references.FIELDS, "attributive_pairs")
    names = entity.normalized_name.split(";") if entity.normalized_name else []
    value.update(
        id=entity_id, mentions=entity.member_mention_ids, names=names, type=entity.entity_type_merged
    )
    cluster = from_json_value(value, Cluster)
    if entity.normalized_name == "":
        cluster.extra["normalized_name"] = ""
    if entity.has_name not in (None, _has_name(cluster.mentions, mentions)):
        cluster.extra[_HAS_NAME] = {"value": entity.has_name, "mentions": list(cluster.mentions)}
    if entity.coref_attr_pairs is not None:
        pairs = [_read_pair(pair, mentions) for pair in entity.coref_attr_pairs.split(";")]
        if all(pairs):
            cluster.attributive_pairs = list(filter(None, pairs))
        else:  # they name annotations that the file does not hold
            cluster.extra[_PAIRS] = entity.coref_attr_pairs
    return cluster


def _write_entity(cluster: Cluster, mentions: dict[str, Mention]) -> Fields:
    bare = msgspec.structs.replace(cluster, mentions=[], names=[], type=None, attributive_pairs=[], link=None)
    fields = without(to_json_value(bare), "id", _HAS_NAME, *references.FIELDS)
    if cluster.names:
        fields["normalized_name"] = ";".join(cluster.names)
    fields["entity_type_merged"] = cluster.type or merged_type(
        mentions[member] for member in cluster.mentions
    )
    stated = stated_has_name(cluster)
    fields["has_name"] = _has_name(cluster.mentions, mentions) if stated is None else stated
    if cluster.attributive_pairs:
        fields[_PAIRS] = ";".join("-".join(map(_short_id, pair)) for pair in cluster.attributive_pairs)
    return fields


def _short_id(mention_id: str) -> str:
    """Pairs call the mention M007 by its id in the annotation tool, T7."""
    number = re.fullmatch(r"M([0-9]{3}|[1-9][0-9]{3,8})", mention_id)
    return f"T{int(number[1])}" if number else mention_id


def _read_pair(pair: str, mentions: dict[str, Mention]) -> tuple[str, str] | None:
    def find(short_id: str) -> str | None:
        spellings = (f"M{short_id.removeprefix('T'):0>3}", short_id)
        return next((spelling for spelling in spellings if spelling in mentions), None)

    for hyphen in list(re.finditer("-", pair))[:20]:  # an id can hold hyphens too
        first, second = find(pair[: hyphen.start()]), find(pair[hyphen.end() :])
        if first is not None and second is not None:
            return first, second
    return None
