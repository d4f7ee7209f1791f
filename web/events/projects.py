"""Annotation projects: a corpus, and the people who label it. Access is as in review projects."""

from collections.abc import Iterator, Sequence
from math import comb
from typing import Any

import msgspec
from sqlalchemy import Engine, Row, delete, insert, select, update

from geolinker.documents.model import Document
from geolinker.errors import InputError
from geolinker.events.annotation.labels import ANNOTATORS_PER_TASK, Rule
from geolinker.events.corpus import Corpus, Storyline
from geolinker.events.triggers import with_mentions
from geolinker.notices import counted, named
from geolinker.web.events import tables
from geolinker.web.refusals import MissingError
from geolinker.web.review.projects import Project, Team, permitted
from geolinker.web.settings import check_size
from geolinker.web.store.accounts import User, check_accounts, user_names
from geolinker.web.store.tables import as_json, now

MAX_TASKS = 100_000


class EventProject(Project, frozen=True, kw_only=True):
    rule: Rule = "paper"
    notices: tuple[str, ...] = ()  # what the import guessed or left out


def team_of(typed: str) -> Team:
    """From names with commas between. Three do each task, or everyone in a smaller team."""
    names = user_names(typed)
    return Team(names, readers=min(ANNOTATORS_PER_TASK, len(names)))


def create_project(
    engine: Engine, name: str, owner: str, team: Team, corpus: Corpus, notices: Sequence[str] = ()
) -> int:
    """Store the corpus without its labels, with a task for every two articles of a storyline."""
    project = Project(name=name.strip(), owner=owner, team=team)
    check_accounts(engine, team.annotators)
    _check_size(corpus)
    corpus = with_mentions(corpus)
    storylines = [storyline for storyline in corpus.storylines if storyline.pair_count()]
    if not storylines:
        raise InputError(
            "No storyline has two articles with event mentions, so there is nothing to annotate."
        )
    with engine.begin() as connection:
        row = {"name": project.name, "owner": owner, "created_at": now(), "team": as_json(team)}
        row["notices"] = as_json([*notices, *_left_out(corpus)])
        number: int = connection.execute(
            insert(tables.projects).returning(tables.projects.c.id), row
        ).scalar_one()
        for storyline in storylines:
            added = insert(tables.storylines).values(project_id=number, body=as_json(storyline))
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
    return number


def list_projects(engine: Engine, user: User) -> list[EventProject]:
    with engine.connect() as connection:
        rows = connection.execute(select(tables.projects).order_by(tables.projects.c.id.desc()))
        return [project for project in map(_project, rows) if project.is_open_to(user)]


def find_project(
    engine: Engine, number: int, user: User | None = None, *, to_manage: bool = False
) -> EventProject:
    """With no user, as on the command line, every project is open."""
    with engine.connect() as connection:
        row = connection.execute(select(tables.projects).where(tables.projects.c.id == number)).first()
    project = _project(row) if row else None
    if user:
        permitted(project, user, to_manage=to_manage)
    if project is None:
        raise MissingError(f"There is no event project {number}.")
    return project


def change_team(engine: Engine, project: Project, team: Team) -> None:
    """No sheet is deleted. The finished ones of those who leave still count."""
    check_accounts(engine, set(team.annotators) - set(project.team.annotators))
    with engine.begin() as connection:
        connection.execute(update(tables.projects).filter_by(id=project.id).values(team=as_json(team)))


def set_rule(engine: Engine, project: Project, rule: Rule) -> None:
    with engine.begin() as connection:
        connection.execute(update(tables.projects).filter_by(id=project.id).values(rule=rule))


def corpus_of(engine: Engine, project: Project) -> Corpus:
    bodies = select(tables.storylines.c.body).where(tables.storylines.c.project_id == project.id)
    with engine.connect() as connection:
        found = connection.scalars(bodies.order_by(tables.storylines.c.id))
        return Corpus(tuple(msgspec.json.decode(body, type=Storyline) for body in found))


def delete_project(engine: Engine, project: Project) -> None:
    with engine.begin() as connection:
        connection.execute(delete(tables.projects).where(tables.projects.c.id == project.id))


def _check_size(corpus: Corpus) -> None:
    if sum(comb(len(storyline.articles), 2) for storyline in corpus.storylines) > MAX_TASKS:
        raise InputError(f"The storylines make more than the limit of {MAX_TASKS:,} pairs of documents.")
    for article in corpus.articles().values():
        check_size(Document(article.id, text=article.text))


def _project(row: Row[Any]) -> EventProject:
    return EventProject(
        id=row.id,
        name=row.name,
        owner=row.owner,
        team=msgspec.json.decode(row.team, type=Team),
        rule=row.rule,
        notices=msgspec.json.decode(row.notices, type=tuple[str, ...]),
    )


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
