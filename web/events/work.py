"""Annotators' sheets and adjudicators' rulings: saving them and reading them back."""

from collections import Counter
from typing import Annotated

import msgspec
from sqlalchemy import Engine, insert, select, update

from geolinker.events.annotation.labels import Labelling, label_corpus
from geolinker.events.annotation.votes import Checker, Decision, Ruling, Task, Vote
from geolinker.events.corpus import Article, Corpus, Storyline
from geolinker.web.events import seats
from geolinker.web.events.corpora import corpus_of
from geolinker.web.events.tables import rulings, sheets, storylines, tasks
from geolinker.web.projects import Project, lock_project
from geolinker.web.refusals import ForbiddenError, MissingError, StaleError
from geolinker.web.store.tables import as_json, now


class Sheet(msgspec.Struct):
    """One annotator's work on a task. `revision` is 0 until it is first saved."""

    annotator: str
    revision: Annotated[int, msgspec.Meta(ge=0, lt=2**31 - 1)] = 0
    finished: bool = False
    links: tuple[Vote, ...] = ()


def articles_of(engine: Engine, project: Project, task_id: int) -> tuple[Article, Article]:
    query = select(storylines.c.body, tasks.c.left_article, tasks.c.right_article).join_from(
        tasks, storylines
    )
    with engine.connect() as connection:
        row = connection.execute(
            query.where(tasks.c.id == task_id, storylines.c.project_id == project.id)
        ).first()
    if row is None:
        raise MissingError("The project has no such task.")
    articles = msgspec.json.decode(row.body, type=Storyline).articles
    return articles[row.left_article], articles[row.right_article]


def read_sheet(engine: Engine, task_id: int, annotator: str) -> Sheet:
    with engine.connect() as connection:
        row = connection.execute(select(sheets).filter_by(task_id=task_id, annotator=annotator)).first()
    if row is None or row.revision == seats.UNTOUCHED:
        return Sheet(annotator)
    return Sheet(annotator, row.revision, row.finished, msgspec.json.decode(row.body, type=Task).links)


def save_sheet(engine: Engine, project: Project, task_id: int, sheet: Sheet) -> int:
    """Replace the revision that the sheet names, and return the new one."""
    if sheet.annotator not in project.team.annotators:
        raise ForbiddenError(f"{sheet.annotator} is not one of this project's annotators.")
    left, right = articles_of(engine, project, task_id)
    task = Task(sheet.annotator, (left.id, right.id), sheet.links)
    _check(task, left, right)
    key = {"task_id": task_id, "annotator": sheet.annotator}
    values = {
        "revision": sheet.revision + 1,
        "finished": sheet.finished,
        "body": as_json(task),
    }
    with engine.begin() as connection:
        if sheet.revision == seats.UNTOUCHED:
            lock_project(connection, project)
            seats.seat(connection, task_id, sheet.annotator)
        replacing = update(sheets).filter_by(revision=sheet.revision, **key).values(saved_at=now(), **values)
        if not connection.execute(replacing).rowcount:
            # A page that never got the answer to a save sends it again.
            if not connection.scalar(select(sheets.c.revision).filter_by(**key, **values)):
                raise StaleError("This task was changed in another tab.")
        elif sheet.revision == seats.UNTOUCHED and seats.is_full(
            connection, project, task_id, sheet.annotator
        ):
            raise StaleError("Others have taken this pair of articles, and it needs no more votes.")
    return sheet.revision + 1


def is_open(engine: Engine, project: Project, task_id: int, sheet: Sheet) -> bool:
    """Whether the sheet's annotator may work on the task."""
    with engine.connect() as connection:
        return sheet.annotator in project.team.annotators and (
            sheet.revision != seats.UNTOUCHED
            or not seats.is_full(connection, project, task_id, sheet.annotator)
        )


def save_ruling(engine: Engine, project: Project, task_id: int, ruling: Ruling) -> None:
    _check(ruling, *articles_of(engine, project, task_id))
    with engine.begin() as connection:
        connection.execute(insert(rulings).values(task_id=task_id, body=as_json(ruling), made_at=now()))


def decisions_of(engine: Engine, project: Project, task_id: int | None = None) -> list[Decision]:
    """The finished sheets, and then the rulings from the oldest on, of the project or of one task."""
    queries = (
        select(sheets.c.body)
        .join_from(sheets, tasks)
        .where(sheets.c.finished)
        .order_by(tasks.c.id, sheets.c.annotator),
        select(rulings.c.body).join_from(rulings, tasks).order_by(rulings.c.id),
    )
    wanted = [storylines.c.project_id == project.id, *([tasks.c.id == task_id] if task_id else [])]
    decoder = msgspec.json.Decoder(Decision)
    with engine.connect() as connection:
        return [
            decoder.decode(body)
            for query in queries
            for body in connection.scalars(query.join(storylines).where(*wanted))
        ]


def labelling_of(engine: Engine, project: Project, task_id: int | None = None) -> Labelling:
    """Of the project, or of one task."""
    corpus = _corpus_of(*articles_of(engine, project, task_id)) if task_id else corpus_of(engine, project)
    return label_corpus(
        corpus, decisions_of(engine, project, task_id), rule=project.rule, annotators=project.team.readers
    )


def unsettled_by_task(labelling: Labelling) -> list[int]:
    """How many vague pairs each task has left, in the order in which the tasks were made."""
    counts = Counter(
        frozenset((one.article, other.article))
        for (one, other), verdict in labelling.verdicts.items()
        if verdict.label == "vague"
    )
    return [
        counts[frozenset((left.id, right.id))]
        for storyline in labelling.storylines
        for left, right in storyline.article_pairs()
    ]


def _corpus_of(left: Article, right: Article) -> Corpus:
    return Corpus((Storyline(left.id, (left, right)),))


def _check(decision: Decision, left: Article, right: Article) -> None:
    Checker(_corpus_of(left, right)).check(decision)
