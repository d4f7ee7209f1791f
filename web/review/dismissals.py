"""The names that annotators said are no place. Their clusters are gone, so only the edit log has them."""

from collections import defaultdict

import msgspec
from sqlalchemy import Engine, select

from geolinker.web.projects import Project
from geolinker.web.review.actions import Action, Dismiss
from geolinker.web.review.patches import Patch
from geolinker.web.store.tables import copies, documents, edits


def dismissed_names(engine: Engine, project: Project, annotator: str | None) -> dict[str, list[str]]:
    """By document id: those of this annotator or, with none, those of all the document's annotators."""
    standing = (
        select(edits, documents.c.name)
        .join(documents, documents.c.id == edits.c.document_id)
        .where(
            edits.c.project_id == project.id, edits.c.undone_at.is_(None), edits.c.action.contains("dismiss")
        )
    )
    holding = (
        select(documents.c.name, copies.c.annotator).join(copies).where(documents.c.project_id == project.id)
    )
    names: dict[tuple[str, str], set[str]] = defaultdict(set)  # by document and annotator
    voices: dict[str, list[set[str]]] = defaultdict(list)
    with engine.connect() as connection:
        for edit in connection.execute(standing):
            if isinstance(msgspec.json.decode(edit.action, type=Action), Dismiss):
                reversal = msgspec.json.decode(edit.reversal, type=dict[int, Patch])[edit.document_id]
                for _, cluster in reversal.clusters.insert:
                    names[edit.name, edit.who].update(cluster.names)
        for document, holder in connection.execute(holding):
            if annotator in (None, holder):
                voices[document].append(names.get((document, holder), set()))
    return {document: sorted(set.intersection(*said)) for document, said in voices.items()}
