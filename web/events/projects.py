"""Annotation projects: a corpus, and the people who label it. Access is as in review projects."""

from math import comb
from typing import Any

import msgspec
from sqlalchemy import Engine, Row, delete, insert, select

from geolinker.documents.model import Document
from geolinker.errors import InputError
from geolinker.events.annotation.labels import ANNOTATORS_PER_TASK
from geolinker.events.corpus import Corpus, Storyline
from geolinker.events.triggers import with_mentions
from geolinker.web.events import tables
from geolinker.web.refusals import ForbiddenError, MissingError
from geolinker.web.review.projects import Project, Team
from geolinker.web.settings import check_size
from geolinker.web.store.accounts import User, check_accounts, user_names
from geolinker.web.store.tables import as_json, now

MAX_TASKS = 100_000


def team_of(typed: str) -> Team:
    """From names with commas between. Three do each task, or everyone in a smaller team."""
    names = user_names(typed)
    return Team(names, readers=min(ANNOTATORS_PER_TASK, len(names)))


def create_project(engine: Engine, name: str, owner: str, team: Team, corpus: Corpus) -> int:
    """Store the corpus without its labels, with a task for every two articles of a storyline."""
    project = Project(name=name.strip(), owner=owner, team=team)
    check_accounts(engine, team.annotators)
    _check_size(corpus)
    storylines = [storyline for storyline in with_mentions(corpus).storylines if storyline.pair_count()]
    if not storylines:
        raise InputError(
            "No storyline has two articles with event mentions, so there is nothing to annotate."
        )
    with engine.begin() as connection:
        row = {"name": project.name, "owner": owner, "created_at": now(), "team": as_json(team)}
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


def list_projects(engine: Engine, user: User) -> list[Project]:
    with engine.connect() as connection:
        rows = connection.execute(select(tables.projects).order_by(tables.projects.c.id.desc()))
        return [project for project in map(_project, rows) if project.is_open_to(user)]


def find_project(
    engine: Engine, number: int, user: User | None = None, *, to_manage: bool = False
) -> Project:
    """With no user, as on the command line, every project is open."""
    with engine.connect() as connection:
        row = connection.execute(select(tables.projects).where(tables.projects.c.id == number)).first()
    if row is None or (user and not _project(row).is_open_to(user)):
        raise MissingError(f"There is no event project {number}.")
    if user and to_manage and not _project(row).is_managed_by(user):
        raise ForbiddenError(f"Only {row.owner}, who manages this project, or an admin can do that.")
    return _project(row)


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


def _project(row: Row[Any]) -> Project:
    return Project(id=row.id, name=row.name, owner=row.owner, team=msgspec.json.decode(row.team, type=Team))
