"""An event project's corpus: storing it with its tasks, and reading it back."""

from collections.abc import Iterator
from math import comb

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Engine, insert, select

from geolinker.documents.model import Document
from geolinker.errors import InputError
from geolinker.events.corpus import Corpus, Storyline
from geolinker.events.triggers import with_mentions
from geolinker.notices import counted, named
from geolinker.web.events import tables
from geolinker.web.projects import Project, insert_project
from geolinker.web.settings import check_size
from geolinker.web.store.accounts import check_accounts
from geolinker.web.store.tables import as_json

MAX_TASKS = 100_000


def create_project(engine: Engine, project: Project, corpus: Corpus) -> Project:
    """Store the corpus without its labels, with a task for every two articles of a storyline."""
    check_accounts(engine, project.team.annotators)
    _check_size(corpus)
    corpus = with_mentions(corpus)
    storylines = [storyline for storyline in corpus.storylines if storyline.pair_count()]
    if not storylines:
        raise InputError(
            "No storyline has two articles with event mentions, so there is nothing to annotate."
        )
    with engine.begin() as connection:
        stored = insert_project(connection, replace(project, notices=(*project.notices, *_left_out(corpus))))
        for storyline in storylines:
            _store(connection, stored, storyline)
    return stored


def corpus_of(engine: Engine, project: Project) -> Corpus:
    bodies = select(tables.storylines.c.body).where(tables.storylines.c.project_id == project.id)
    with engine.connect() as connection:
        found = connection.scalars(bodies.order_by(tables.storylines.c.id))
        return Corpus(tuple(msgspec.json.decode(body, type=Storyline) for body in found))


def _store(connection: Connection, project: Project, storyline: Storyline) -> None:
    added = insert(tables.storylines).values(project_id=project.id, body=as_json(storyline))
    storyline_id = connection.scalar(added.returning(tables.storylines.c.id))
    positions = {article.id: position for position, article in enumerate(storyline.articles)}
    tasks = [
        {
            "left_article": positions[left.id],
            "right_article": positions[right.id],
            "title": f"{left.title or left.id} · {right.title or right.id}".replace("\0", ""),
        }
        for left, right in storyline.article_pairs()
    ]
    connection.execute(insert(tables.tasks).values(storyline_id=storyline_id), tasks)


def _check_size(corpus: Corpus) -> None:
    if sum(comb(len(storyline.articles), 2) for storyline in corpus.storylines) > MAX_TASKS:
        raise InputError(f"The storylines make more than the limit of {MAX_TASKS:,} pairs of documents.")
    for article in corpus.articles().values():
        check_size(Document(article.id, text=article.text))


def _left_out(corpus: Corpus) -> Iterator[str]:
    alone, eventless = [], []
    for storyline in corpus.storylines:
        for article in storyline.articles:
            if not article.mentions:
                eventless.append(article.id)
            elif not storyline.pair_count():
                alone.append(article.id)
    for ids, cause in (
        (alone, "that no other shares a storyline with"),
        (eventless, "with no event mention"),
    ):
        if ids:
            yield f"Left out {counted(len(ids), 'article')} {cause}: {named(ids)}."
    if corpus.links:
        yield f"The corpus has {counted(len(corpus.links), 'link')}, but the project starts with none."
