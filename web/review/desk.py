"""One annotator's work on one project: open a document, edit it, undo. Each edit is one transaction."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, Engine, Executable, insert, select, update

from geolinker.documents.model import Document, Review
from geolinker.errors import GeolinkerError, InputError
from geolinker.linking.linker import Linker
from geolinker.web.projects import Project, Switches
from geolinker.web.refusals import ForbiddenError, StaleError
from geolinker.web.review.actions import Action, Restructuring, Spread
from geolinker.web.review.clusters import (
    decision_of,
    find_cluster,
    with_cluster,
    without_candidates,
    without_suggestions,
)
from geolinker.web.review.copies import STALE, Copy, load_copies, load_copy, save_copy
from geolinker.web.review.editing import edited
from geolinker.web.review.patches import Patch, difference, patched
from geolinker.web.review.queue import Progress, progress_of
from geolinker.web.review.suggestions import suggest
from geolinker.web.store.tables import as_json, edits, now


class Sheet(msgspec.Struct):
    """A document as its annotator may see it."""

    id: int
    revision: int
    document: Document
    switches: Switches
    progress: Progress
    last_edit: int | None  # what undo would take back
    is_unread: bool


@dataclass(frozen=True)
class Desk:
    engine: Engine
    linker: Linker
    project: Project
    annotator: str

    def open(self, document_id: int) -> Sheet:
        return self._sheet(self._load(document_id))

    def edit(self, document_id: int, revision: int, action: Action) -> Sheet:
        """Apply an action to the revision that the annotator was looking at.

        A page that never got the answer sends the action again. It is then acknowledged, and not repeated.
        """
        try:
            return self._apply(document_id, revision, action)
        except StaleError:
            copy = self._load(document_id)
            if copy.revision == revision + 1 and self._last_action(document_id) == as_json(action):
                return self._sheet(copy)
            raise

    def _apply(self, document_id: int, revision: int, action: Action) -> Sheet:
        copy = self._load(document_id)
        if copy.revision != revision:
            raise StaleError(STALE)
        self._check_allowed(action)
        old = {document_id: copy}
        if isinstance(action, Spread):
            with self.engine.connect() as connection:
                old = self._load_many(connection, {target.document for target in action.to}) | old
            new = self._spread(old, copy.document, action)
        else:
            new = {document_id: edited(copy.document, action, self._review(), self.linker.gazetteer)}
        reversal = {key: difference(document, old[key].document) for key, document in new.items()}
        entry = insert(edits).values(
            project_id=self.project.id,
            document_id=document_id,
            who=self.annotator,
            made_at=now(),
            action=as_json(action),
            reversal=as_json(reversal),
        )
        return self._sheet(self._commit(old, new, entry)[document_id])

    def undo(self, edit_id: int) -> tuple[Sheet, Action]:
        """Take back the annotator's latest edit, in whichever document it was. The log keeps it."""
        with self.engine.connect() as connection:
            edit = connection.execute(select(edits).where(edits.c.id == edit_id)).first()
            reversal = msgspec.json.decode(edit.reversal, type=dict[int, Patch]) if edit else {}
            old = self._load_many(connection, set(reversal))
            # Checked after loading, so that any later edit fails the revision check instead.
            if edit is None or self._last_edit(connection) != edit_id:
                raise StaleError("Another tab has made changes since, so nothing was undone.")
            was_first = (
                self._last_edit(connection, edits.c.document_id == edit.document_id, edits.c.id < edit_id)
                is None
            )
        action: Action = msgspec.json.decode(edit.action, type=Action)
        self._check_allowed(action)
        new = {key: patched(old[key].document, patch) for key, patch in reversal.items()}
        entry = update(edits).where(edits.c.id == edit_id).values(undone_at=now())
        unread = {edit.document_id} if was_first and not new[edit.document_id].clusters else set()
        return self._sheet(self._commit(old, new, entry, unread)[edit.document_id]), action

    def _spread(self, old: Mapping[int, Copy], source: Document, action: Spread) -> dict[int, Document]:
        decision = decision_of(find_cluster(source, action.cluster))
        if decision is None:
            raise InputError("Decide the cluster before applying it to others.")
        new = {key: copy.document for key, copy in old.items()}
        for target in action.to:
            if target.document not in new:
                raise InputError(f"Document {target.document} is not assigned to {self.annotator}.")
            cluster = find_cluster(new[target.document], target.cluster)
            if decision_of(cluster):
                raise StaleError("One of those has been decided meanwhile, so none was changed.")
            candidates = cluster.link.candidates if cluster.link else None
            link = replace(decision, candidates=candidates, review=self._review())
            new[target.document] = with_cluster(new[target.document], replace(cluster, link=link))
        return new

    def _commit(
        self,
        old: Mapping[int, Copy],
        new: Mapping[int, Document],
        log_entry: Executable,
        unread: Collection[int] = (),
    ) -> dict[int, Copy]:
        # Ranking comes before the transaction, so that nobody waits on a lock for it.
        ranked = self._ranked(new)
        with self.engine.begin() as connection:
            saved = {
                key: save_copy(connection, self.project.id, old[key], ranked[key], is_unread=key in unread)
                for key in sorted(new)
            }
            connection.execute(log_entry)
        return saved

    def _ranked(self, documents: Mapping[int, Document]) -> Mapping[int, Document]:
        try:
            return dict(
                zip(documents, suggest(self.linker, documents.values(), self.project.within), strict=True)
            )
        except GeolinkerError as error:  # such as a gazetteer that no longer has the project's area
            logging.getLogger(__name__).warning("The edit is saved with the old suggestions: %s", error)
            return documents

    def _check_allowed(self, action: Action) -> None:
        if self.project.switches.frozen and isinstance(action, Restructuring):
            raise ForbiddenError("This project's mentions and clusters are frozen.")

    def _review(self) -> Review:
        shown = not self.project.switches.hide_suggestions
        return Review(who=self.annotator, when=now(), suggestion_shown=shown)

    def _load(self, document_id: int) -> Copy:
        with self.engine.connect() as connection:
            return load_copy(connection, self.project.id, document_id, self.annotator)

    def _load_many(self, connection: Connection, document_ids: set[int]) -> dict[int, Copy]:
        loaded = load_copies(connection, self.project.id, document_ids, self.annotator)
        return {copy.document_id: copy for copy in loaded}

    def _sheet(self, copy: Copy) -> Sheet:
        document = copy.document
        if self.project.switches.hide_suggestions:
            document = without_candidates(without_suggestions(document))
        with self.engine.connect() as connection:
            progress = progress_of(connection, self.project, self.annotator)
            last_edit = self._last_edit(connection)
        return Sheet(
            copy.document_id,
            copy.revision,
            document,
            self.project.switches,
            progress,
            last_edit,
            copy.is_unread,
        )

    def _last_action(self, document_id: int) -> str | None:
        """As JSON."""
        with self.engine.connect() as connection:
            edit_id = self._last_edit(connection, edits.c.document_id == document_id)
            action: str | None = connection.scalar(select(edits.c.action).where(edits.c.id == edit_id))
        return action

    def _last_edit(self, connection: Connection, *conditions: ColumnElement[bool]) -> int | None:
        query = select(edits.c.id).filter_by(project_id=self.project.id, who=self.annotator, undone_at=None)
        latest: int | None = connection.scalar(query.where(*conditions).order_by(edits.c.id.desc()).limit(1))
        return latest
