"""Linking the entities of a spaCy `Doc`. Only its public attributes are read, so spaCy is no dependency."""

from collections.abc import Mapping
from typing import Any

from geolinker.documents.model import Document, Mention, MentionType
from geolinker.documents.validation import check_document
from geolinker.linking.linker import Linker

# LOC alone says little: many of spaCy's models give it to buildings and streets too.
PLACE_LABELS: dict[str, MentionType | None] = {
    "GPE": "LOC_NAME", "GPE_LOC": "LOC_NAME", "FAC": None, "FACILITY": "FAC_NAME",
    "LOC": None, "LOCATION": None, "LC": None, "placeName": None, "geogName": None,
}  # fmt: skip


def link_spacy(
    linker: Linker,
    doc: Any,
    *,
    labels: Mapping[str, MentionType | None] = PLACE_LABELS,
    near: str | None = None,
    within: str | None = None,
    candidates: int = 0,
) -> Document:
    """The text with its place entities clustered and linked. A mention's id is its position in `doc.ents`."""
    mentions = [
        Mention(str(position), entity.start_char, entity.end_char, entity.text, labels[entity.label_])
        for position, entity in enumerate(doc.ents)
        if entity.label_ in labels
    ]
    lang = None if doc.lang_ in ("", "xx") else doc.lang_
    document = check_document(Document("doc", lang=lang, text=doc.text, mentions=mentions))
    return linker.link(document, near=near, within=within, candidates=candidates)
