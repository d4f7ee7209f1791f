"""ATD-MCL's JSON: each document id mapped to `sections`, `sentences`, `mentions` and `entities`.

What one format has no field for travels in the other as a field of its own. A carried value that
depends on others is stored with them, and is dropped once they are edited.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from geolinker.documents.codec import from_json_value, to_json_value
from geolinker.documents.formats.atd import entities, layout
from geolinker.documents.formats.atd.entities import stated_has_name
from geolinker.documents.formats.atd.fields import Fields, checked, without
from geolinker.documents.formats.atd.references import merged_clusters
from geolinker.documents.model import Document, Mention
from geolinker.errors import InputError
from geolinker.notices import quoted

__all__ = ["from_json", "merged_clusters", "recognises", "stated_has_name", "to_json"]

_FLAGS = {"GENERIC": "generic", "SPEC_AMB": "ref_spec_amb", "HIE_AMB": "ref_hie_amb"}
_PARTS = ("sections", "sentences", "mentions", "entities")


class _Parts(msgspec.Struct):
    sentences: dict[str, Fields]
    sections: dict[str, Fields] = {}
    mentions: dict[str, Fields] = {}
    entities: dict[str, Fields] = {}


def recognises(json_value: object) -> bool:
    return isinstance(json_value, dict) and any(
        isinstance(document, dict) and isinstance(document.get("sentences"), dict)
        for document in json_value.values()
    )


def from_json(json_value: object) -> Iterator[Document]:
    """The documents of one decoded file. Raises InputError, naming the document and the part at fault."""
    for document_id, fields in checked(json_value, dict[str, Any]).items():
        try:
            yield _read_document(document_id, fields)
        except InputError as error:
            raise InputError(f"document {quoted(document_id)}: {error}") from None


def to_json(documents: Iterable[Document]) -> dict[str, Any]:
    written: dict[str, Any] = {}
    for document in documents:
        if document.id in written:
            raise InputError(
                f"two documents have the id {quoted(document.id)}, and ATD-MCL files hold only one"
            )
        written[document.id] = _write_document(document)
    return written


def _read_document(document_id: str, fields: Fields) -> Document:
    parts = checked(fields, _Parts)
    document = from_json_value({**without(fields, *_PARTS), "id": document_id}, Document)
    spans = layout.read(document, parts.sections, parts.sentences, parts.mentions)
    mentions = {id: _read_mention(id, mention, spans.get(id)) for id, mention in parts.mentions.items()}
    document.mentions = sorted(mentions.values(), key=lambda mention: mention.start or 0) or None
    document.clusters = entities.read(parts.entities, mentions) or None
    return document


def _read_mention(mention_id: str, fields: Fields, span: tuple[int, int] | None) -> Mention:
    value = without(fields, "sentence_id", "entity_id", "span", "entity_type")
    value.update(id=mention_id, text=fields.get("text") or None, type=fields.get("entity_type"))
    if isinstance(value["type"], str):
        value["type"] = value["type"].replace("_GENERAL", "_NOM")  # ATD-MCL-Overseas' word for it
    value["start"], value["end"] = span or (None, None)
    for specificity, flag in _FLAGS.items():
        if fields.get(flag) is True:
            value = {**without(value, flag), "specificity": specificity}
            break
    try:
        return from_json_value(value, Mention)
    except InputError as error:
        raise InputError(error.cause, f"mention {quoted(mention_id)}") from None


def _write_document(document: Document) -> Fields:
    written = layout.write(document)
    entity_of = {member: cluster.id for cluster in document.clusters or () for member in cluster.mentions}
    attributes = entities.attributes_in(document.clusters or (), document.mentions_by_id())
    mentions = {}
    for mention in document.mentions or ():
        sentence_id, span = written.places.get(mention.id, (None, None))
        own = without(to_json_value(mention), "id", "start", "end", "text", "type", "specificity")
        if mention.id in attributes:
            own.pop("attributive", None)
        mentions[mention.id] = {
            **own,
            "sentence_id": sentence_id,
            "entity_id": entity_of.get(mention.id),
            "span": span,
            "text": document.text_of(mention) or "",
            "entity_type": mention.type,
            **({_FLAGS[mention.specificity]: True} if mention.specificity else {}),
        }
    bare = msgspec.structs.replace(document, text=None, paragraphs=None, mentions=None, clusters=None)
    return {
        **without(to_json_value(bare), "id", layout.CARRIED, *_PARTS),
        "sections": written.sections,
        "sentences": written.sentences,
        "mentions": mentions,
        "entities": entities.write(document, is_native=layout.CARRIED in document.extra),
    }
