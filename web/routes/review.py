"""The review desk and the agreement page, and the calls that they make."""

from typing import Annotated

from flask import Blueprint, Response, render_template
from msgspec import Meta, Struct

from geolinker.web.context import current_user, services
from geolinker.web.payloads import json_body, json_response, parameters
from geolinker.web.projects import MAX_NUMBER
from geolinker.web.refusals import ForbiddenError
from geolinker.web.review import adjudication, queue, reports
from geolinker.web.review.actions import Action, RowId
from geolinker.web.review.desk import Desk
from geolinker.web.routes.projects import PROJECT, review_project

blueprint = Blueprint("review", __name__)

_DOCUMENT = f"{PROJECT}/documents/<int(max={MAX_NUMBER}):document_id>"


class Edit(Struct):
    # A browser's tabs share one cookie, so a tab opened under one name must not write under the next.
    annotator: str
    revision: int
    action: Action


class Undo(Struct):
    edit: RowId


class Skipped(Struct):
    skip: Annotated[list[RowId], Meta(max_length=10_000)] = []


class OfCluster(Struct):
    cluster: str


@blueprint.get(f"{PROJECT}/review")
def desk_page(number: int) -> str:
    return render_template("review.html", project=review_project(number))


@blueprint.post(f"/api{PROJECT}/next")
def next_cluster(number: int) -> Response:
    """The head of the queue, leaving out the documents that the annotator has skipped."""
    project, skip = review_project(number), json_body(Skipped).skip
    with services().projects.connect() as connection:
        return json_response(next(iter(queue.queue(connection, project, current_user().name, 1, skip)), None))


@blueprint.get(f"/api{_DOCUMENT}")
def open_document(number: int, document_id: int) -> Response:
    return json_response(_desk(number).open(document_id))


@blueprint.post(f"/api{_DOCUMENT}/edits")
def edit(number: int, document_id: int) -> Response:
    desk, asked = _desk(number), json_body(Edit)
    if asked.annotator != desk.annotator:
        raise ForbiddenError(
            f"This tab shows another person's work, and you are now {desk.annotator}. Reload it."
        )
    return json_response(desk.edit(document_id, asked.revision, asked.action))


@blueprint.post(f"/api{PROJECT}/undo")
def undo(number: int) -> Response:
    sheet, action = _desk(number).undo(json_body(Undo).edit)
    return json_response({"sheet": sheet, "action": action})


@blueprint.get(f"/api{_DOCUMENT}/occurrences")
def occurrences(number: int, document_id: int) -> Response:
    project, cluster = review_project(number), parameters(OfCluster).cluster
    with services().projects.connect() as connection:
        return json_response(
            queue.occurrences(connection, project, current_user().name, document_id, cluster)
        )


@blueprint.get(f"{PROJECT}/agreement")
def agreement_page(number: int) -> str:
    return render_template("agreement.html", project=review_project(number, to_manage=True))


@blueprint.get(f"/api{PROJECT}/agreement")
def agreement(number: int) -> Response:
    project = review_project(number, to_manage=True)
    return json_response(reports.agreement_report(services().projects, services().linker.gazetteer, project))


@blueprint.post(f"/api{PROJECT}/rulings")
def rule(number: int) -> Response:
    project, verdict = review_project(number, to_manage=True), json_body(adjudication.Verdict)
    gazetteer = services().linker.gazetteer
    return json_response(
        adjudication.rule(services().projects, gazetteer, project, current_user().name, verdict)
    )


def _desk(number: int) -> Desk:
    return Desk(services().projects, services().linker, review_project(number), current_user().name)
