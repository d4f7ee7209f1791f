"""Projects of link review and of event annotation: who works on them, who may see them, and their rows."""

from collections.abc import Iterator
from itertools import count, cycle, islice
from math import ceil
from typing import Any, Literal

import msgspec
from msgspec.structs import asdict, replace
from sqlalchemy import Connection, Engine, Row, delete, insert, select, update

from geolinker.errors import InputError
from geolinker.events.annotation.labels import ANNOTATORS_PER_TASK, Rule
from geolinker.web.refusals import ForbiddenError, MissingError, StaleError
from geolinker.web.store import tables
from geolinker.web.store.accounts import User, check_accounts

ProjectKind = Literal["review", "events"]

SECTIONS: dict[ProjectKind, str] = {"review": "projects", "events": "events"}  # how their addresses begin
MAX_ANNOTATORS = 50
MAX_NUMBER = 2**31 - 1  # PostgreSQL's greatest integer

_MAX_NAME_CHARACTERS = 200
_CALLED: dict[ProjectKind, str] = {"review": "review project", "events": "event project"}


class Team(msgspec.Struct, frozen=True):
    """`overlap` percent of the documents go to `readers` annotators each, and the rest to one."""

    annotators: tuple[str, ...]
    overlap: int = 100
    readers: int = 2

    def __post_init__(self) -> None:
        if not 0 < len(self.annotators) <= MAX_ANNOTATORS:
            raise InputError(f"A project has 1 to {MAX_ANNOTATORS} annotators.")

    @classmethod
    def for_events(cls, annotators: tuple[str, ...]) -> "Team":
        """Three do each task, or everyone in a smaller team."""
        return cls(annotators, readers=min(ANNOTATORS_PER_TASK, len(annotators)))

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
    """`id` keys its row, and `number` counts the projects of its kind. Users only ever see the number."""

    kind: ProjectKind
    id: int = 0  # both are 0 until it is stored
    number: int = 0
    name: str
    owner: str
    team: Team
    # Of link review:
    switches: Switches = Switches()
    within: str | None = None
    # Of event annotation:
    rule: Rule = "paper"
    notices: tuple[str, ...] = ()  # what the import guessed or left out

    def __post_init__(self) -> None:
        if not (0 < len(self.name.strip()) <= _MAX_NAME_CHARACTERS) or "\0" in self.name:
            raise InputError(f"A project needs a name of 1 to {_MAX_NAME_CHARACTERS} characters.")

    @property
    def address(self) -> str:
        return f"/{SECTIONS[self.kind]}/{self.number}"

    def is_managed_by(self, user: User) -> bool:
        return user.is_admin or user.name == self.owner

    def is_open_to(self, user: User) -> bool:
        # Without accounts anyone can take any name, and hiding a project would only make it look lost.
        return self.is_managed_by(user) or user.name in self.team.annotators or not user.has_account


def list_projects(engine: Engine, kind: ProjectKind, user: User) -> list[Project]:
    """The newest first."""
    query = select(tables.projects).filter_by(kind=kind).order_by(tables.projects.c.number.desc())
    with engine.connect() as connection:
        return [project for project in map(_project, connection.execute(query)) if project.is_open_to(user)]


def find_project(
    engine: Engine, kind: ProjectKind, number: int, user: User | None, *, to_manage: bool = False
) -> Project:
    """One that is closed to the user looks like one that is not there. The command line has no user."""
    with engine.connect() as connection:
        row = connection.execute(select(tables.projects).filter_by(kind=kind, number=number)).first()
    project = _project(row) if row else None
    if project is None or (user and not project.is_open_to(user)):
        raise MissingError(f"There is no {_CALLED[kind]} {number}.")
    if to_manage and user and not project.is_managed_by(user):
        raise ForbiddenError(f"Only {project.owner}, who made this project, or an admin can do that.")
    return project


def insert_project(connection: Connection, project: Project) -> Project:
    """Store it under the next number of its kind. The caller adds its contents, and commits."""
    last_number = tables.project_counters.c.last_number
    counting = (
        update(tables.project_counters).filter_by(kind=project.kind).values(last_number=last_number + 1)
    )
    number = connection.scalars(counting.returning(last_number)).one()
    adding = insert(tables.projects).values(
        kind=project.kind,
        number=number,
        name=project.name,
        owner=project.owner,
        created_at=tables.now(),
        team=tables.as_json(project.team),
        within=project.within,
        rule=project.rule,
        notices=tables.as_json(project.notices),
        **asdict(project.switches),
    )
    return replace(
        project, number=number, id=connection.scalars(adding.returning(tables.projects.c.id)).one()
    )


def lock_project(connection: Connection, project: Project) -> None:
    """Keep others from handing out its work until the transaction ends. Raises if its team has changed."""
    locking = update(tables.projects).filter_by(id=project.id).values(name=project.name)
    team = connection.scalar(locking.returning(tables.projects.c.team))
    if team is None or msgspec.json.decode(team, type=Team) != project.team:
        raise StaleError("The project's annotators changed meanwhile, so nothing was saved.")


def changed_team(engine: Engine, project: Project, annotators: tuple[str, ...]) -> Team:
    """The team that the project would have with these annotators."""
    check_accounts(engine, set(annotators) - set(project.team.annotators))
    if project.kind == "events":
        return Team.for_events(annotators)
    return replace(project.team, annotators=annotators)


def store_team(connection: Connection, project: Project, team: Team) -> None:
    lock_project(connection, project)
    _change(connection, project, team=tables.as_json(team))


def set_switches(engine: Engine, project: Project, switches: Switches) -> None:
    with engine.begin() as connection:
        _change(connection, project, **asdict(switches))
        if switches.hide_suggestions != project.switches.hide_suggestions:
            # Open tabs still show the old view, so their decisions would record the wrong `suggestion_shown`.
            documents = select(tables.documents.c.id).where(tables.documents.c.project_id == project.id)
            copies = update(tables.copies).where(tables.copies.c.document_id.in_(documents))
            connection.execute(copies.values(revision=tables.copies.c.revision + 1))


def set_rule(engine: Engine, project: Project, rule: Rule) -> None:
    with engine.begin() as connection:
        _change(connection, project, rule=rule)


def delete_project(engine: Engine, project: Project) -> None:
    with engine.begin() as connection:
        connection.execute(delete(tables.projects).filter_by(id=project.id))


def _change(connection: Connection, project: Project, **columns: object) -> None:
    connection.execute(update(tables.projects).filter_by(id=project.id).values(columns))


def _project(row: Row[Any]) -> Project:
    return Project(
        kind=row.kind,
        id=row.id,
        number=row.number,
        name=row.name,
        owner=row.owner,
        team=msgspec.json.decode(row.team, type=Team),
        switches=Switches(frozen=row.frozen, hide_suggestions=row.hide_suggestions),
        within=row.within,
        rule=row.rule,
        notices=msgspec.json.decode(row.notices, type=tuple[str, ...]),
    )
