"""Linking many documents, so that one that fails loses none of the others."""

from collections.abc import Sequence

from geolinker.batch.options import LinkOptions
from geolinker.documents.model import Document
from geolinker.errors import InputError
from geolinker.linking.frames import Frame
from geolinker.linking.linker import Linker


def link_each(
    linker: Linker,
    documents: Sequence[Document],
    options: LinkOptions,
    frames: tuple[Frame, ...] | None = None,
) -> list[Document | InputError]:
    """For each document, its linked copy or what is wrong with it."""
    try:
        return list(
            linker.link_all(
                documents,
                near=options.near,
                within=options.within,
                candidates=options.candidates,
                frames=frames,
            )
        )
    except InputError as error:
        if len(documents) == 1:
            return [error]
        return [result for document in documents for result in link_each(linker, [document], options, frames)]
