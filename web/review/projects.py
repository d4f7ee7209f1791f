"""Projects: who works on them, who may see what, and their switches."""

from collections.abc import Iterator
from itertools import count, cycle, islice
from math import ceil
from typing import Any

import msgspec
from sqlalchemy import Engine, Row, delete, select, update

from geolinker.errors import InputError
from geolinker.web.refusals import ForbiddenError, MissingError
from geolinker.web.store import tables
from geolinker.web.store.accounts import User

MAX_ANNOTATORS = 50


class Team(msgspec.Struct, frozen=True):
    """`overlap` percent of the documents go to `readers` annotators each, and the rest to one."""

    annotators: tuple[str, ...]
    overlap: int = 100
    readers: int = 2

    def __post_init__(self) -> None:
        if not 0 < len(self.annotators) <= MAX_ANNOTATORS:
            raise InputError(f"A project has 1 to {MAX_ANNOTATORS} annotators.")

    def assignments(self) -> Iterator[list[str]]:
        """The annotators of each document in turn. Shared documents and workloads are both spread evenly."""
        turns = cycle(self.annotators)
        for index in count():
            is_shared = ceil((index + 1) * self.overlap / 100) > ceil(index * self.overlap / 100)
            yield list(islice(turns, min(self.readers, len(self.annotators)) if is_shared else 1))


class Switches(msgspec.Struct, frozen=True):
    frozen: bool = False  # mentions and clusters cannot be edited
    hide_suggestions: bool = False


class Project(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0  # 0 until it is stored
    name: str
    owner: str
    team: Team
    switches: Switches = Switches()
    within: str | None = None

    def __post_init__(self) -> None:
        if not (0 < len(self.name.strip()) <= 200) or "\0" in self.name:
            raise InputError("A project needs a name of 1 to 200 characters.")

    def is_managed_by(self, user: User) -> bool:
        return user.is_admin or user.name == self.owner

    def is_open_to(self, user: User) -> bool:
        # Without accounts anyone can take any name, and hiding a project would only make it look lost.
        return self.is_managed_by(user) or user.name in self.team.annotators or not user.has_account


def list_projects(engine: Engine, user: User) -> list[Project]:
    with engine.connect() as connection:
        rows = connection.execute(select(tables.projects).order_by(tables.projects.c.id.desc()))
        return [project for project in map(_project, rows) if project.is_open_to(user)]


def get_project(engine: Engine, project_id: int, user: User, *, to_manage: bool = False) -> Project:
    with engine.connect() as connection:
        row = connection.execute(select(tables.projects).where(tables.projects.c.id == project_id)).first()
    return permitted(_project(row) if row else None, user, to_manage=to_manage)


def permitted(project: Project | None, user: User, *, to_manage: bool = False) -> Project:
    """The project, if the user may have it. One that is closed to them looks like one that is not there."""
    if project is None or not project.is_open_to(user):
        raise MissingError("There is no such project.")
    if to_manage and not project.is_managed_by(user):
        raise ForbiddenError(f"Only {project.owner}, who made this project, or an admin can do that.")
    return project


def set_switches(engine: Engine, project: Project, switches: Switches) -> None:
    with engine.begin() as connection:
        this = tables.projects.c.id == project.id
        connection.execute(update(tables.projects).where(this).values(msgspec.structs.asdict(switches)))
        if switches.hide_suggestions != project.switches.hide_suggestions:
            # Open tabs still show the old view, so their decisions would record the wrong `suggestion_shown`.
            documents = select(tables.documents.c.id).where(tables.documents.c.project_id == project.id)
            copies = update(tables.copies).where(tables.copies.c.document_id.in_(documents))
            connection.execute(copies.values(revision=tables.copies.c.revision + 1))


def delete_project(engine: Engine, project: Project) -> None:
    with engine.begin() as connection:
        connection.execute(delete(tables.projects).where(tables.projects.c.id == project.id))


def _project(row: Row[Any]) -> Project:
    return Project(
        id=row.id,
        name=row.name,
        owner=row.owner,
        team=msgspec.json.decode(row.team, type=Team),
        switches=Switches(row.frozen, row.hide_suggestions),
        within=row.within,
    )
