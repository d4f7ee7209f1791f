"""Giving annotators their copies, and dealing the unstarted ones again when a team changes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import reduce

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, Engine, Table, delete, func, insert, literal, select, update

from geolinker.documents.model import Document
from geolinker.errors import InputError
from geolinker.linking.linker import Linker
from geolinker.web.progress import report, tracked
from geolinker.web.projects import Project, Team, lock_project, store_team
from geolinker.web.refusals import StaleError
from geolinker.web.review.copies import Copy, in_batches, insert_copies, load_copies
from geolinker.web.review.patches import Patch, patched
from geolinker.web.review.suggestions import suggest
from geolinker.web.store import tables

_Key = tuple[int, str]  # of a copy: its document and its annotator
_Holders = Mapping[int, list[str]]  # each document's annotators


def deal_again(engine: Engine, linker: Linker, project: Project, team: Team) -> None:
    """Store the new team. Started copies stay where they are, and the rest are shared out evenly."""
    report("Finding what has been started")
    with engine.connect() as connection:
        # Revisions are read first: an edit that lands between the queries then fails the revision check.
        revisions = _revisions(connection, project)
        started = _started(connection, project)
    if busy := sorted({name for _, name in started} - set(team.annotators)):
        raise InputError(f"Whoever has done work stays in the project: {', '.join(busy)}.")

    holders = defaultdict(list)
    for document_id, name in revisions:
        holders[document_id].append(name)
    dealt = dict.fromkeys(_dealt_again(team, holders, started))
    # A copy that nobody has started is the document as it was imported, and the database can copy it itself.
    untouched = {document_id: name for document_id, name in revisions if (document_id, name) not in started}
    gained = [key for key in dealt if key not in revisions]
    cloned = [(document_id, name) for document_id, name in gained if document_id in untouched]
    rebuilt = _rebuilt(engine, linker, project, [key for key in gained if key[0] not in untouched])
    leaving = [key for key in revisions if key not in dealt]
    sources = [(document_id, untouched[document_id]) for document_id, _ in cloned]
    with engine.begin() as connection:
        lock_assignments(connection, project, len(holders))
        store_team(connection, project, team)
        _hold(connection, {key: revisions[key] for key in [*sources, *leaving]})
        _clone(connection, cloned, untouched)
        _delete(connection, leaving)
        for batch in in_batches(rebuilt, "Storing the new copies"):
            insert_copies(connection, project.id, batch)


def only_answers_of(document: Document, annotators: Collection[str | None]) -> Document:
    """A shared document without the answers that other people gave before it was imported."""
    clusters = [
        replace(cluster, link=None)
        if (link := cluster.link) and link.review and link.review.who not in annotators
        else cluster
        for cluster in document.clusters or ()
    ]
    return replace(document, clusters=clusters)


def lock_assignments(connection: Connection, project: Project, document_count: int) -> None:
    """Keep others from dealing until the transaction ends. Raises StaleError if one has since dealt."""
    lock_project(connection, project)
    if (
        connection.scalar(select(func.count()).where(tables.documents.c.project_id == project.id))
        != document_count
    ):
        raise StaleError("The project's documents changed meanwhile, so nothing was saved.")


def _revisions(connection: Connection, project: Project) -> dict[_Key, int]:
    copies = tables.copies.c
    query = select(copies.document_id, copies.annotator, copies.revision).join(tables.documents)
    rows = connection.execute(query.where(tables.documents.c.project_id == project.id))
    return {(document_id, name): revision for document_id, name, revision in sorted(map(tuple, rows))}


def _started(connection: Connection, project: Project) -> set[_Key]:
    clusters, edits = tables.clusters.c, tables.edits.c
    decided = select(clusters.document_id, clusters.annotator).filter_by(project_id=project.id, decided=True)
    edited = select(edits.document_id, edits.who).filter_by(project_id=project.id, undone_at=None)
    return {(document_id, name) for document_id, name in connection.execute(decided.union(edited))}


def _dealt_again(team: Team, holders: _Holders, started: Collection[_Key]) -> Iterator[_Key]:
    """Every document and annotator that should have a copy. The least loaded get the unstarted ones."""
    loads: Counter[str] = Counter()
    for (document_id, held), turn in zip(holders.items(), team.assignments(), strict=False):
        staying = [name for name in held if (document_id, name) in started]
        others = sorted(
            (loads[name], name not in held, name) for name in team.annotators if name not in staying
        )
        joining = [name for *_, name in others[: max(0, len(turn) - len(staying))]]
        for name in joining:
            loads[name] += 1
        yield from ((document_id, name) for name in staying + joining)


def _rebuilt(engine: Engine, linker: Linker, project: Project, gained: Sequence[_Key]) -> list[Copy]:
    """Copies of started documents with all edits taken back, since even mentions and names are answers."""
    sources: dict[int, Copy] = {}
    with engine.connect() as connection:
        for batch in in_batches(sorted({document_id for document_id, _ in gained}), "Reading documents"):
            sources |= {copy.document_id: copy for copy in load_copies(connection, project.id, batch)}
        reversals = (
            _reversals(connection, project, {copy.key for copy in sources.values()}) if sources else {}
        )

    def as_imported(copy: Copy) -> Document:
        return reduce(patched, reversals.get(copy.key, ()), copy.document)

    views = (only_answers_of(as_imported(sources[document_id]), [name]) for document_id, name in gained)
    linked = tracked(suggest(linker, views, project.within), "Linking the new copies", len(gained))
    return [Copy.new(*key, document) for key, document in zip(gained, linked, strict=True)]


def _reversals(connection: Connection, project: Project, wanted: Collection[_Key]) -> dict[_Key, list[Patch]]:
    """What undoes the edits of these copies, the latest first."""
    edits = tables.edits.c
    query = select(edits.who, edits.reversal).filter_by(project_id=project.id, undone_at=None)
    reversals = defaultdict(list)
    for who, reversal in connection.execute(query.order_by(edits.id.desc())):
        for document_id, patch in msgspec.json.decode(reversal, type=dict[int, msgspec.Raw]).items():
            if (document_id, who) in wanted:
                reversals[document_id, who].append(msgspec.json.decode(patch, type=Patch))
    return reversals


def _hold(connection: Connection, revisions: Mapping[_Key, int]) -> None:
    """Keep edits off these copies until the transaction ends. Raises StaleError if one has had any."""
    alike = defaultdict(list)
    for (document_id, name), revision in revisions.items():
        alike[name, revision].append(document_id)
    for (name, revision), ids in alike.items():
        for batch in in_batches(ids, f"Checking the documents of {name}"):
            unchanged = (
                update(tables.copies).where(_of(tables.copies, name, batch)).filter_by(revision=revision)
            )
            if connection.execute(unchanged.values(revision=revision)).rowcount != len(batch):
                raise StaleError(f"{name} has just edited a document, so nothing was saved. Try again.")


def _clone(connection: Connection, gained: Sequence[_Key], sources: Mapping[int, str]) -> None:
    alike = defaultdict(list)
    for document_id, name in gained:
        alike[sources[document_id], name].append(document_id)
    for (source, name), ids in alike.items():
        for batch in in_batches(ids, f"Giving documents to {name}"):
            for table in (tables.copies, tables.clusters):
                values = [literal(name) if column.name == "annotator" else column for column in table.c]
                rows = select(*values).where(_of(table, source, batch))
                connection.execute(insert(table).from_select(list(table.c), rows))


def _delete(connection: Connection, leaving: Sequence[_Key]) -> None:
    alike = defaultdict(list)
    for document_id, name in leaving:
        alike[name].append(document_id)
    for name, ids in alike.items():
        for batch in in_batches(ids, f"Taking documents from {name}"):
            for table in (tables.copies, tables.clusters):
                connection.execute(delete(table).where(_of(table, name, batch)))


def _of(table: Table, annotator: str, document_ids: Sequence[int]) -> ColumnElement[bool]:
    return (table.c.annotator == annotator) & table.c.document_id.in_(document_ids)
