"""An ATD-MCL entity's `best_ref_*` and `second_*_ref_*` fields, to and from a link."""

import re
from typing import Literal

import msgspec

from geolinker.documents.codec import from_json_value, to_json_value
from geolinker.documents.formats.atd.fields import Fields, carried, checked, without
from geolinker.documents.model import Cluster, Link, Source
from geolinker.documents.urls import source_of, urls_of
from geolinker.errors import InputError

_CARRIED = "atd_references"
_SLOTS = ("best", "second_A", "second_B")
_DETAILS = ("type", "url", "query", "is_overseas")
FIELDS = ("has_reference", "link", *(f"{slot}_ref_{detail}" for slot in _SLOTS for detail in _DETAILS))

_TYPE_OF_SOURCE: dict[Source, str] = {"osm": "OSM", "wikidata": "WD", "wikipedia": "WP", "web": "Other"}
_SOURCE_OF_TYPE = {name: source for source, name in _TYPE_OF_SOURCE.items()}
_PART_OF = "_PARTOF"
_MERGED = "Merged"
_NEXT_URL = re.compile(r";\s*(?=https?://|(?:node|way|relation)/)")  # a URL can hold a semicolon too


class _Reference(msgspec.Struct, omit_defaults=True):
    type: Literal[
        "OSM", "WD", "WP", "Other", "OSM_PARTOF", "WD_PARTOF", "WP_PARTOF", "Other_PARTOF", "Merged", "", None
    ] = None  # fmt: skip
    url: str | None = None
    query: str | None = None
    is_overseas: str | bool | None = None


def merged_clusters(link: Link) -> list[str]:
    """The ids of the clusters whose union the link is, where its type in ATD-MCL was `Merged`."""
    best = _carried_references(link).get("best")
    return (best.url or "").split(";") if best and best.type == _MERGED else []


def read(fields: Fields, entities: dict[str, Fields]) -> Link | None:
    references = {
        slot: reference for slot in _SLOTS if (reference := _reference(fields, slot)) != _Reference()
    }
    best = references.get("best", _Reference())
    if not best.type and fields.get("has_reference", False) is None:
        return None
    link = Link("NOT_FOUND")
    if best.type == _MERGED:
        parts = (_reference(entities.get(part, {}), "best") for part in (best.url or "").split(";"))
        link = _link_to([url for part in parts if part.type != _MERGED for url in _urls(part)])
    elif best.type:
        if not best.url:
            raise InputError(f"`best_ref_type` is {best.type}, but there is no `best_ref_url`")
        link = _link_to(_urls(best))
        link.tag = "PART_OF" if best.type.endswith(_PART_OF) else "MATCH"
        link.source = _SOURCE_OF_TYPE[best.type.removesuffix(_PART_OF)]
    link.other_urls = [
        url for slot in _SLOTS[1:] if slot in references for url in _urls(references[slot])[:1]
    ]
    own = fields.get("link")
    if isinstance(own, dict) and own.get("best_url") == link.best_url:
        link = from_json_value({**own, **to_json_value(link), "same_urls": own.get("same_urls")}, Link)
        link.tag = "MATCH" if own.get("tag") == "MATCH" and not link.best_url else link.tag
    if references:
        link.extra[_CARRIED] = msgspec.to_builtins(references)
    return link


def write(link: Link | None, clusters: dict[str, Cluster]) -> Fields:
    if link is None:
        return {"has_reference": False}
    earlier = _carried_references(link)
    references = {"best": _best(link, earlier.get("best", _Reference()), clusters)}
    unused = {slot: earlier[slot] for slot in _SLOTS[1:] if slot in earlier}
    if [url for reference in unused.values() for url in _urls(reference)[:1]] == link.other_urls:
        references.update(unused)
    else:
        known = {url: reference for reference in unused.values() for url in _urls(reference)[:1]}
        for slot, url in zip(_SLOTS[1:], link.other_urls, strict=False):
            references[slot] = known.get(url) or checked({"type": _type_of(url), "url": url}, _Reference)

    fields: Fields = {"has_reference": bool(references["best"].type)}
    for slot, reference in references.items():
        fields.update({f"{slot}_ref_{name}": value for name, value in msgspec.to_builtins(reference).items()})
    # Without its confidence, a suggestion would pass for a person's decision.
    own = without(to_json_value(link), "source", "joint_urls", "other_urls", _CARRIED)
    if any(value != [] for value in without(own, "tag", "best_url").values()):
        fields["link"] = own
    return fields


def _reference(fields: Fields, slot: str) -> _Reference:
    details = {detail: fields.get(f"{slot}_ref_{detail}") for detail in _DETAILS}
    try:
        return checked(details, _Reference)
    except InputError as error:
        raise InputError(error.cause.replace("$.", f"{slot}_ref_")) from None


def _carried_references(link: Link) -> dict[str, _Reference]:
    return carried(link.extra.get(_CARRIED, {}), dict[str, _Reference]) or {}


def _urls(reference: _Reference) -> list[str]:
    return _NEXT_URL.split(reference.url) if reference.url else []


def _link_to(urls: list[str]) -> Link:
    return Link("MATCH", best_url=urls[0] if urls else None, joint_urls=urls[1:])


def _type_of(url: str) -> str:
    return _TYPE_OF_SOURCE[source_of(url)]


def _best(link: Link, earlier: _Reference, clusters: dict[str, Cluster]) -> _Reference:
    urls = urls_of(link)
    parts = [clusters.get(part) for part in merged_clusters(link)]
    union = [
        url
        for part in parts
        if part and part.link and not merged_clusters(part.link)
        for url in urls_of(part.link)
    ]
    if parts and link.tag == "MATCH" and union == urls:
        return earlier
    if not urls:
        return _Reference() if earlier.type else earlier
    suffix = _PART_OF if link.tag == "PART_OF" else ""
    if earlier.type and earlier.type != _MERGED and _urls(earlier) == urls:
        kept = {**msgspec.to_builtins(earlier), "type": earlier.type.removesuffix(_PART_OF) + suffix}
        return checked(kept, _Reference)
    return checked({"type": _type_of(urls[0]) + suffix, "url": ";".join(urls)}, _Reference)
