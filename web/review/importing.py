"""Bringing documents into a project: link them, deal them out, and store all or none."""

from collections.abc import Iterable
from itertools import islice

from msgspec.structs import asdict, replace
from sqlalchemy import Connection, Engine, insert, select

from geolinker.documents.model import Document
from geolinker.errors import InputError
from geolinker.linking.linker import Linker
from geolinker.web.refusals import TooLargeError
from geolinker.web.review.assigning import lock_assignments, without_others_answers
from geolinker.web.review.copies import DOCUMENTS_A_BATCH, Copy, insert_copies
from geolinker.web.review.projects import Project
from geolinker.web.review.suggestions import suggest
from geolinker.web.settings import check_size
from geolinker.web.store import tables
from geolinker.web.store.accounts import check_accounts

MAX_IMPORT_CLUSTERS = 100_000


def create_project(engine: Engine, linker: Linker, draft: Project, documents: Iterable[Document]) -> Project:
    check_accounts(engine, draft.team.annotators)
    dealt = _deal(linker, draft, documents, taken=[])
    row = {
        "name": draft.name,
        "owner": draft.owner,
        "team": tables.as_json(draft.team),
        "within": draft.within,
        **asdict(draft.switches),
    }
    with engine.begin() as connection:
        new = insert(tables.projects).values(**row, created_at=tables.now()).returning(tables.projects.c.id)
        project = replace(draft, id=connection.scalars(new).one())
        _store(connection, project, dealt)
    return project


def add_documents(engine: Engine, linker: Linker, project: Project, documents: Iterable[Document]) -> int:
    """Add to a project, dealing on from where the last import stopped. Returns how many were added."""
    names = select(tables.documents.c.name).where(tables.documents.c.project_id == project.id)
    with engine.connect() as connection:
        taken = list(connection.scalars(names))
    dealt = _deal(linker, project, documents, taken)
    with engine.begin() as connection:
        lock_assignments(connection, project, len(taken))
        _store(connection, project, dealt)
    return len(dealt)


def _deal(
    linker: Linker, project: Project, documents: Iterable[Document], taken: list[str]
) -> list[dict[str, Document]]:
    """Each document's pre-linked copies, by annotator."""
    linked = _within_limits(suggest(linker, _checked(documents, set(taken)), project.within))
    assignments = islice(project.team.assignments(), len(taken), None)
    return [
        {name: document if len(names) == 1 else _own_view(linker, project, document, name) for name in names}
        for document, names in zip(linked, assignments, strict=False)
    ]


def _checked(documents: Iterable[Document], taken: set[str]) -> list[Document]:
    """Read everything first, so that a fault in the last file is reported before any linking."""
    checked = _within_limits(documents)
    if not checked:
        raise InputError("The files hold no document.")
    for document in checked:
        if _name_of(document) in taken:
            raise InputError(f"The project would have two documents with the id {document.id!r}.")
        taken.add(_name_of(document))
    return checked


def _within_limits(documents: Iterable[Document]) -> list[Document]:
    kept, size = [], 0
    for document in documents:
        check_size(document)
        size += max(1, len(document.clusters or ()))
        if size > MAX_IMPORT_CLUSTERS:
            raise TooLargeError(
                f"One import takes up to {MAX_IMPORT_CLUSTERS:,} clusters. Add the rest after it."
            )
        kept.append(document)
    return kept


def _own_view(linker: Linker, project: Project, document: Document, annotator: str) -> Document:
    view = without_others_answers(document, annotator)
    return document if view == document else next(suggest(linker, [view], project.within))


def _store(connection: Connection, project: Project, dealt: list[dict[str, Document]]) -> None:
    adding = insert(tables.documents).returning(tables.documents.c.id, sort_by_parameter_order=True)
    for start in range(0, len(dealt), DOCUMENTS_A_BATCH):
        batch = dealt[start : start + DOCUMENTS_A_BATCH]
        ids = connection.scalars(adding, [_document_row(project, views) for views in batch]).all()
        copies = [
            Copy(document_id, annotator, 0, document)
            for document_id, views in zip(ids, batch, strict=True)
            for annotator, document in views.items()
        ]
        insert_copies(connection, project.id, copies)


def _document_row(project: Project, views: dict[str, Document]) -> dict[str, object]:
    document = next(iter(views.values()))
    body = tables.as_json(replace(document, mentions=None, clusters=None))
    return {"project_id": project.id, "name": _name_of(document), "body": body}


def _name_of(document: Document) -> str:
    return document.id.replace("\0", "\ufffd")  # PostgreSQL's text cannot hold NUL
