"""From several annotators' answers to gold: where they differ, and what an adjudicator ruled."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, Engine, insert, select
from sqlalchemy.exc import IntegrityError

from geolinker.agreement.disagreements import Excerpt
from geolinker.agreement.groups import UrlGroups
from geolinker.agreement.labels import GROUPED, Labeller
from geolinker.documents.model import Document, Link, Review
from geolinker.documents.urls import urls_of
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.web.projects import Project
from geolinker.web.refusals import StaleError
from geolinker.web.review.actions import Answer, RowId
from geolinker.web.review.answers import link_for
from geolinker.web.review.cases import Side, assemble, cases_of, same_answers, same_links, same_structure
from geolinker.web.review.clusters import excerpt_of, without_suggestions
from geolinker.web.review.copies import Copy, all_copies, load_copies
from geolinker.web.review.rows import with_rows_apart
from geolinker.web.store.tables import as_json, documents, now, rulings

State = Literal["pending", "agreed", "links differ", "mentions differ"]

_CONTEXT_COLUMNS = 300
_STALE = "This case has changed since the page was loaded, so the ruling was not saved."


class Ruling(msgspec.Struct):
    who: str
    when: str
    side: Side
    follows: str | None  # the annotator whose answer it is


class Case(msgspec.Struct):
    document: int
    document_name: str
    key: str
    state: State
    sides: dict[str, Side]
    ruling: Ruling | None
    # The rest is filled in only for the cases that an adjudicator is shown.
    is_ruling_outdated: bool = False  # it follows an annotator who has since answered otherwise
    excerpt: Excerpt | None = None
    context: Excerpt | None = None  # enough of the text to rule by
    version: str = ""  # changes with the sides and the ruling

    @property
    def is_disputed(self) -> bool:
        return self.state not in ("pending", "agreed")

    def gold(self) -> Side:
        """The ruling, else the common answer, else the first annotator's mentions with no link."""
        first = next(iter(self.sides.values()))
        if self.ruling or self.state == "agreed":
            return self.ruling.side if self.ruling else first
        return Side(first.mentions, [replace(cluster, link=None) for cluster in first.clusters])


class Verdict(msgspec.Struct, forbid_unknown_fields=True):
    """Take an annotator's side, with any `answer` in place of its link. With no annotator, withdraw."""

    document: RowId
    key: str
    version: str
    annotator: str | None = None
    answer: Answer | None = None


class Comparison(NamedTuple):
    """One document's versions, by annotator and without suggestions, and its cases."""

    versions: dict[str, Document]
    finished: set[str]  # the annotators who have decided all of it
    cases: list[Case]
    lapsed_rulings: int  # those whose spans an annotator has since changed

    def gold(self) -> Document:
        return assemble(next(iter(self.versions.values())), (case.gold() for case in self.cases))


def comparisons(engine: Engine, gazetteer: Gazetteer, project: Project) -> Iterator[Comparison]:
    with engine.connect() as connection:
        history = _history(connection, documents.c.project_id == project.id)
        for document_id, copies in groupby(
            all_copies(connection, project.id, purpose="Comparing the answers"), lambda copy: copy.document_id
        ):
            yield _compare(list(copies), history.get(document_id, []), gazetteer)


def rule(engine: Engine, gazetteer: Gazetteer, project: Project, who: str, verdict: Verdict) -> Case:
    """Store a ruling, and return the case as it then stands."""
    with engine.connect() as connection:
        copies = load_copies(connection, project.id, [verdict.document], bare=True)
        history = _history(connection, documents.c.id == verdict.document)[verdict.document]
    case = _find(copies, history, gazetteer, verdict.key)
    if case.version != verdict.version or not (case.is_disputed or case.ruling):
        raise StaleError(_STALE)
    review = Review(who=who, when=now(), suggestion_shown=True)
    ruling = (
        None
        if verdict.annotator is None
        else _ruling(case, verdict.annotator, verdict.answer, review, gazetteer)
    )
    row = {"document_id": verdict.document, "number": len(history), "key": case.key, "who": who}
    try:
        with engine.begin() as connection:
            connection.execute(insert(rulings).values(**row, made_at=review.when, body=as_json(ruling)))
    except IntegrityError:
        raise StaleError(_STALE) from None
    return _find(copies, [*history, (case.key, ruling)], gazetteer, case.key)


_History = list[tuple[str, Ruling | None]]  # case keys and their rulings, oldest first


def _history(connection: Connection, which: ColumnElement[bool]) -> dict[int, _History]:
    history = defaultdict(list)
    for row in connection.execute(select(rulings).join(documents).where(which).order_by(rulings.c.number)):
        history[row.document_id].append((row.key, msgspec.json.decode(row.body, type=Ruling | None)))
    return history


def _find(copies: list[Copy], history: _History, gazetteer: Gazetteer, key: str) -> Case:
    for case in _compare(copies, history, gazetteer).cases if copies else ():
        if case.key == key:
            return _described(case, copies[0].document)
    raise StaleError(_STALE)


def _compare(copies: list[Copy], history: _History, gazetteer: Gazetteer) -> Comparison:
    versions = {copy.annotator: with_rows_apart(without_suggestions(copy.document)) for copy in copies}
    finished = {copy.annotator for copy in copies if copy.is_finished}
    latest, first = dict(history), copies[0]
    labeller = _LazyLabeller(versions.values(), gazetteer)
    cases = []
    for key, sides in cases_of(versions).items():
        state = _state(sides, finished, labeller)
        case = Case(first.document_id, first.document.id, key, state, sides, latest.pop(key, None))
        cases.append(_described(case, first.document) if case.is_disputed or case.ruling else case)
    return Comparison(versions, finished, cases, lapsed_rulings=sum(map(bool, latest.values())))


def _described(case: Case, document: Document) -> Case:
    own = next(side for side in case.sides.values() if side.mentions or side.clusters)
    subject = (document, own.mentions, own.clusters[0] if own.clusters else None)
    ruling = case.ruling
    return replace(
        case,
        is_ruling_outdated=bool(
            ruling
            and ruling.follows
            and not same_answers(ruling.side, case.sides.get(ruling.follows, Side()))
        ),
        excerpt=excerpt_of(*subject),
        context=excerpt_of(*subject, _CONTEXT_COLUMNS),
        version=hashlib.sha256(msgspec.json.encode([case.sides, ruling])).hexdigest()[:16],
    )


def _state(sides: dict[str, Side], finished: set[str], labeller: "_LazyLabeller") -> State:
    # To have no cluster here is an answer only from someone who has been through the whole document.
    if not all(side.is_decided if side.clusters else name in finished for name, side in sides.items()):
        return "pending"
    if len(sides) == 1:
        return "agreed"
    is_one_row = all(len(side.clusters) == 1 and not side.mentions for side in sides.values())
    if not is_one_row and not same_structure(sides.values()):
        return "mentions differ"
    return "agreed" if same_links(list(sides.values()), labeller.agree) else "links differ"


class _LazyLabeller:
    """Looks a document's URL groups up only once two of its links differ, which in most documents none do."""

    def __init__(self, versions: Iterable[Document], gazetteer: Gazetteer) -> None:
        self._versions, self._gazetteer = versions, gazetteer

    def agree(self, one: Link, other: Link) -> bool:
        return self._labeller.agree(one, other, GROUPED)

    @cached_property
    def _labeller(self) -> Labeller:
        return Labeller(url_groups(self._versions, self._gazetteer))


def url_groups(documents: Iterable[Document], gazetteer: Gazetteer) -> UrlGroups:
    links = [cluster.link for document in documents for cluster in document.clusters or () if cluster.link]
    groups = UrlGroups()
    groups.join_same_urls(links)
    groups.join_by_gazetteer(gazetteer, (url for link in links for url in urls_of(link)))
    return groups


def _ruling(
    case: Case, annotator: str, answer: Answer | None, review: Review, gazetteer: Gazetteer
) -> Ruling:
    side = case.sides.get(annotator)
    if side is None or not side.is_decided:
        raise InputError(f"{annotator[:80]!r} has not answered this case.")
    if answer and len(side.clusters) != 1:
        raise InputError("A new answer fits only a side that is one cluster.")
    clusters = [
        replace(
            cluster,
            link=link_for(answer, review, cluster.link, gazetteer)
            if answer
            else replace(cluster.link, review=review),
        )
        for cluster in side.clusters
        if cluster.link
    ]
    return Ruling(
        review.who or "", review.when or "", Side(side.mentions, clusters), None if answer else annotator
    )
