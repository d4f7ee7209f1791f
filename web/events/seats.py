"""Who works on which task. A task has a seat for each vote that it needs, and a sheet holds one."""

import datetime
from math import ceil
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Engine, ScalarSelect, delete, func, insert, select

from geolinker.web.events.tables import sheets, storylines, tasks
from geolinker.web.projects import Project, lock_project
from geolinker.web.store.tables import now

UNTOUCHED = 0  # the revision of a sheet that only holds its seat

_UNTOUCHED_SEAT_LASTS = datetime.timedelta(days=1)


class ListedTask(NamedTuple):
    """A task as one annotator sees it. `finished` is their own state, and None before they start."""

    id: int
    title: str
    finishers: int
    finished: bool | None
    revision: int | None
    is_full: bool  # others hold every seat

    @property
    def is_open(self) -> bool:
        return bool(self.revision) or not self.is_full


class Progress(NamedTuple):
    annotator: str
    finished: int
    begun: int
    share: int  # the tasks that each would do if all did alike
    last_saved: str | None


def list_tasks(connection: Connection, project: Project, annotator: str) -> list[ListedTask]:
    own = sheets.alias()
    is_own = (own.c.task_id == tasks.c.id) & (own.c.annotator == annotator)
    query = (
        select(
            tasks.c.id,
            tasks.c.title,
            _sheet_count(sheets.c.finished).label("finishers"),
            own.c.finished,
            own.c.revision,
            _is_full(project, annotator).label("is_full"),
        )
        .select_from(tasks.join(storylines).outerjoin(own, is_own))
        .where(storylines.c.project_id == project.id)
        .order_by(tasks.c.id)
    )
    return [ListedTask(**row._mapping) for row in connection.execute(query)]


def next_task(listed: list[ListedTask]) -> ListedTask | None:
    """One that the annotator has begun, or else the first with a free seat."""
    unfinished = [task for task in listed if task.is_open and not task.finished]
    return min(unfinished, key=lambda task: task.finished is None, default=None)


def take_next_task(engine: Engine, project: Project, annotator: str) -> ListedTask | None:
    """Hold a seat from this moment, so that people who start together are dealt different tasks."""
    if annotator not in project.team.annotators:
        return None
    with engine.begin() as connection:
        lock_project(connection, project)
        task = next_task(list_tasks(connection, project, annotator))
        if task and not task.revision:
            seat(connection, task.id, annotator)
    return task


def is_full(connection: Connection, project: Project, task_id: int, annotator: str) -> bool:
    return bool(
        connection.scalar(
            select(_is_full(project, annotator)).select_from(tasks).where(tasks.c.id == task_id)
        )
    )


def seat(connection: Connection, task_id: int, annotator: str) -> None:
    """Give the annotator an untouched sheet as of now, unless they have work on the task."""
    key = {"task_id": task_id, "annotator": annotator}
    connection.execute(delete(sheets).filter_by(revision=UNTOUCHED, **key))
    if connection.scalar(select(sheets.c.revision).filter_by(**key)) is None:
        connection.execute(
            insert(sheets).values(revision=UNTOUCHED, finished=False, body="", saved_at=now(), **key)
        )


def team_progress(connection: Connection, project: Project, task_count: int) -> list[Progress]:
    """Those who are furthest behind come first."""
    query = (
        select(
            sheets.c.annotator,
            func.count().filter(sheets.c.finished).label("finished"),
            func.count().filter(~sheets.c.finished).label("begun"),
            func.max(sheets.c.saved_at).label("last_saved"),
        )
        .select_from(sheets.join(tasks).join(storylines))
        .where(storylines.c.project_id == project.id, sheets.c.revision != UNTOUCHED)
        .group_by(sheets.c.annotator)
    )
    share = ceil(task_count * project.team.readers / len(project.team.annotators))
    started = {row.annotator: Progress(share=share, **row._mapping) for row in connection.execute(query)}
    team = (
        started.get(name) or Progress(name, finished=0, begun=0, share=share, last_saved=None)
        for name in project.team.annotators
    )
    return sorted(team, key=lambda progress: progress.finished)


def _is_full(project: Project, annotator: str) -> ColumnElement[bool]:
    """Finished votes keep their seats for good, and unfinished ones while their annotator is in the team."""
    lapsed = (datetime.datetime.fromisoformat(now()) - _UNTOUCHED_SEAT_LASTS).isoformat()
    is_active = (sheets.c.revision != UNTOUCHED) | (sheets.c.saved_at > lapsed)
    holds_seat = sheets.c.finished | (sheets.c.annotator.in_(project.team.annotators) & is_active)
    return _sheet_count(holds_seat & (sheets.c.annotator != annotator)) >= project.team.readers


def _sheet_count(condition: ColumnElement[bool]) -> ScalarSelect[int]:
    return (
        select(func.count())
        .where(sheets.c.task_id == tasks.c.id, condition)
        .correlate(tasks)
        .scalar_subquery()
    )
