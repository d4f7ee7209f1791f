"""Giving annotators their copies, and dealing the unstarted ones again when a team changes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from itertools import groupby

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Engine, func, select, update

from geolinker.documents.model import Document
from geolinker.errors import InputError
from geolinker.linking.linker import Linker
from geolinker.web.refusals import StaleError
from geolinker.web.review.clusters import decision_of
from geolinker.web.review.copies import Copy, all_copies, delete_copy, insert_copies
from geolinker.web.review.patches import Patch, patched
from geolinker.web.review.projects import Project, Team
from geolinker.web.review.suggestions import suggest
from geolinker.web.store import tables
from geolinker.web.store.accounts import check_accounts

_Reversals = dict[tuple[int, str], list[Patch]]  # by document and annotator, the latest first


def change_annotators(engine: Engine, linker: Linker, project: Project, annotators: tuple[str, ...]) -> Team:
    """Started copies stay where they are. The rest are shared out evenly, with the project's overlap."""
    team = replace(project.team, annotators=annotators)
    check_accounts(engine, set(annotators) - set(project.team.annotators))
    with engine.connect() as connection:
        # Copies are read first: an edit that lands between the two queries then fails the revision check.
        copies = list(all_copies(connection, project.id))
        reversals = _reversals(connection, project)
    started = {copy.key for copy in copies if copy.key in reversals or _has_decisions(copy.document)}
    if busy := sorted({name for _, name in started} - set(annotators)):
        raise InputError(f"Whoever has done work stays in the project: {', '.join(busy)}.")

    sources = {copy.document_id: copy for copy in copies}
    dealt = dict.fromkeys(_dealt_again(team, copies, started))
    held = {copy.key for copy in copies}
    gained = [key for key in dealt if key not in held]
    views = (
        without_others_answers(_as_imported(sources[document_id], reversals), name)
        for document_id, name in gained
    )
    new = [
        Copy(*key, 0, document)
        for key, document in zip(gained, suggest(linker, views, project.within), strict=True)
    ]
    with engine.begin() as connection:
        lock_assignments(connection, project, len(sources))
        connection.execute(update(tables.projects).filter_by(id=project.id).values(team=tables.as_json(team)))
        for copy in copies:
            if copy.key not in dealt:
                delete_copy(connection, copy)
        insert_copies(connection, project.id, new)
    return team


def without_others_answers(document: Document, annotator: str) -> Document:
    """A shared document without the answers that other people gave before it was imported."""
    clusters = [
        replace(cluster, link=None)
        if (link := cluster.link) and link.review and link.review.who != annotator
        else cluster
        for cluster in document.clusters or ()
    ]
    return replace(document, clusters=clusters)


def lock_assignments(connection: Connection, project: Project, document_count: int) -> None:
    """Keep others from dealing until the transaction ends. Raises StaleError if one has since dealt."""
    locking = update(tables.projects).filter_by(id=project.id).values(name=project.name)
    team = connection.scalar(locking.returning(tables.projects.c.team))
    count = connection.scalar(select(func.count()).where(tables.documents.c.project_id == project.id))
    if team is None or msgspec.json.decode(team, type=Team) != project.team or count != document_count:
        raise StaleError("The project's documents or annotators changed meanwhile, so nothing was saved.")


def _dealt_again(
    team: Team, copies: Sequence[Copy], started: Collection[tuple[int, str]]
) -> Iterator[tuple[int, str]]:
    """Every document and annotator that should have a copy. The least loaded get the unstarted ones."""
    loads: Counter[str] = Counter()
    by_document = groupby(copies, lambda copy: copy.document_id)
    for (document_id, held), turn in zip(by_document, team.assignments(), strict=False):
        holders = [copy.annotator for copy in held]
        staying = [name for name in holders if (document_id, name) in started]
        others = sorted((loads[name], name not in holders, name) for name in {*team.annotators} - {*staying})
        joining = [name for *_, name in others[: max(0, len(turn) - len(staying))]]
        loads.update(joining)
        yield from ((document_id, name) for name in staying + joining)


def _reversals(connection: Connection, project: Project) -> _Reversals:
    edits = tables.edits.c
    query = select(edits.who, edits.reversal).filter_by(project_id=project.id, undone_at=None)
    reversals = defaultdict(list)
    for who, reversal in connection.execute(query.order_by(edits.id.desc())):
        for document_id, patch in msgspec.json.decode(reversal, type=dict[int, Patch]).items():
            reversals[document_id, who].append(patch)
    return reversals


def _as_imported(copy: Copy, reversals: _Reversals) -> Document:
    """With all its annotator's edits taken back, since even their mentions and names are answers."""
    return reduce(patched, reversals.get(copy.key, ()), copy.document)


def _has_decisions(document: Document) -> bool:
    return any(map(decision_of, document.clusters or ()))
