"""Bringing documents into a project: link them, deal them out, and store all or none."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Engine, insert, select

from geolinker.documents.model import Document
from geolinker.errors import InputError
from geolinker.linking.linker import Linker
from geolinker.web.progress import tracked
from geolinker.web.projects import Project, insert_project
from geolinker.web.refusals import TooLargeError
from geolinker.web.review.assigning import lock_assignments, only_answers_of
from geolinker.web.review.copies import Copy, in_batches, insert_copies
from geolinker.web.review.imported_links import Treatment, with_links_treated
from geolinker.web.review.suggestions import suggest
from geolinker.web.settings import check_size
from geolinker.web.store import tables
from geolinker.web.store.accounts import check_accounts
from geolinker.web.table_files import TableChoice, TableFile

MAX_IMPORT_CLUSTERS = 100_000

_Views = dict[str, Document]  # one document, as each of its annotators gets it


class Import(NamedTuple):
    documents: Iterable[Document]
    tables: Sequence[TableFile]  # those that some of the documents are the rows of
    sender: str
    links: Treatment = "keep"


def create_project(engine: Engine, linker: Linker, project: Project, source: Import) -> Project:
    check_accounts(engine, project.team.annotators)
    dealt = _deal(linker, project, source, taken=[])
    with engine.begin() as connection:
        stored = insert_project(connection, project)
        _store(connection, stored, dealt, source.tables)
    return stored


def add_documents(engine: Engine, linker: Linker, project: Project, source: Import) -> int:
    """Add to a project, dealing on from where the last import stopped. Returns how many were added."""
    names = select(tables.documents.c.name).where(tables.documents.c.project_id == project.id)
    with engine.connect() as connection:
        taken = list(connection.scalars(names))
        if again := sorted({file.name for file in source.tables} & {*table_names(connection, project)}):
            raise InputError(f"The project already has a table named {again[0]!r}. Rename the new one.")
    dealt = _deal(linker, project, source, taken)
    with engine.begin() as connection:
        lock_assignments(connection, project, len(taken))
        _store(connection, project, dealt, source.tables)
    return len(dealt)


def table_names(connection: Connection, project: Project) -> list[str]:
    files = tables.table_files.c
    return list(
        connection.scalars(select(files.name).filter_by(project_id=project.id).order_by(files.position))
    )


def has_several_parts(connection: Connection, project: Project, table_names: Sequence[str]) -> bool:
    """Whether it has a table and something else, so that no one export is that table alone."""
    if len(table_names) != 1:
        return bool(table_names)
    documents = tables.documents.c
    is_other = ~documents.name.startswith(table_names[0], autoescape=True)
    return (
        connection.scalar(select(documents.id).filter_by(project_id=project.id).where(is_other).limit(1))
        is not None
    )


def stored_tables(connection: Connection, project: Project) -> list[TableFile]:
    query = (
        select(tables.table_files).filter_by(project_id=project.id).order_by(tables.table_files.c.position)
    )
    return [
        TableFile(row.name, row.content, msgspec.json.decode(row.choice, type=TableChoice))
        for row in connection.execute(query)
    ]


def _deal(linker: Linker, project: Project, source: Import, taken: list[str]) -> list[_Views]:
    documents = _checked(source.documents, set(taken))
    documents = with_links_treated(documents, source.links, linker.gazetteer)
    assignments = islice(project.team.assignments(), len(taken), None)
    dealt = [
        _views(document, names, source.sender)
        for document, names in zip(documents, assignments, strict=False)
    ]
    # Annotators mostly get the very same document, which is then linked once.
    distinct = {id(view): view for views in dealt for view in views.values()}
    suggested = tracked(suggest(linker, distinct.values(), project.within), "Linking", len(distinct))
    linked = dict(zip(distinct, suggested, strict=True))
    dealt = [{name: linked[id(view)] for name, view in views.items()} for views in dealt]
    _within_limits(next(iter(views.values())) for views in dealt)  # raw texts have only now got clusters
    return dealt


def _views(document: Document, annotators: list[str], sender: str) -> _Views:
    """An answer that came with it goes to the annotator whom it names, or else to one, the sender first.

    Given to all, it would count as their agreement.
    """
    deciders = {link.review.who for each in document.clusters or () if (link := each.link) and link.review}
    if len(annotators) == 1 or not deciders:
        return dict.fromkeys(annotators, document)
    keeper = sender if sender in annotators else annotators[0]
    outsiders = deciders - set(annotators)
    return {
        name: only_answers_of(document, {name, *(outsiders if name == keeper else ())}) for name in annotators
    }


def _checked(documents: Iterable[Document], taken: set[str]) -> list[Document]:
    """Read everything first, so that a fault in the last file is reported before any linking."""
    checked = _within_limits(tracked(documents, "Reading the files"))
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


def _store(connection: Connection, project: Project, dealt: list[_Views], files: Sequence[TableFile]) -> None:
    for position, file in enumerate(files, len(table_names(connection, project))):
        row = {
            "name": file.name,
            "position": position,
            "choice": tables.as_json(file.choice),
            "content": file.content,
        }
        connection.execute(insert(tables.table_files).values(project_id=project.id, **row))
    adding = insert(tables.documents).returning(tables.documents.c.id, sort_by_parameter_order=True)
    for batch in in_batches(dealt, "Storing"):
        ids = connection.scalars(adding, [_document_row(project, views) for views in batch]).all()
        copies = [
            Copy.new(document_id, annotator, document)
            for document_id, views in zip(ids, batch, strict=True)
            for annotator, document in views.items()
        ]
        insert_copies(connection, project.id, copies)


def _document_row(project: Project, views: _Views) -> dict[str, object]:
    document = next(iter(views.values()))
    body = tables.as_json(replace(document, mentions=None, clusters=None))
    return {"project_id": project.id, "name": _name_of(document), "body": body}


def _name_of(document: Document) -> str:
    return document.id.replace("\0", "\ufffd")  # PostgreSQL's text cannot hold NUL
