"""Review projects: their pages, their import and their export."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

import msgspec
from flask import Blueprint, Response, render_template, request
from msgspec import Meta, Struct

from geolinker.documents.validation import MAX_NAME_CHARACTERS
from geolinker.errors import InputError
from geolinker.linking.corrections.exchange import corrections_table
from geolinker.web import projects
from geolinker.web.context import current_user, services
from geolinker.web.downloads import attachment, download
from geolinker.web.payloads import json_body, json_response, parameters
from geolinker.web.projects import Project, Switches, Team
from geolinker.web.refusals import MissingError
from geolinker.web.review import importing, queue, reports
from geolinker.web.review.dismissals import dismissed_names
from geolinker.web.review.imported_links import Treatment
from geolinker.web.routes.managing import NUMBER, Page, project_of
from geolinker.web.settings import MAX_UPLOAD_BYTES
from geolinker.web.store.accounts import user_name, user_names
from geolinker.web.table_files import TableChoice, table_of
from geolinker.web.uploads import uploaded

blueprint = Blueprint("projects", __name__)

PROJECT = f"/projects/{NUMBER}"
_QUEUE_SHOWN = 12
_DOCUMENTS_A_PAGE = 50


class NewProject(Struct):
    name: str
    annotators: str = ""
    overlap: Annotated[int, Meta(ge=0, le=100)] = 100
    readers: Annotated[int, Meta(ge=2)] = 2
    within: Annotated[str, Meta(max_length=MAX_NAME_CHARACTERS)] = ""
    frozen: bool = False
    hide_suggestions: bool = False


class Links(Struct):
    links: Treatment = "keep"


class Export(Struct):
    annotator: str = ""  # empty for gold
    format: Literal["jsonl", "atd", "csv", "xlsx", "geojson", "corrections"] = "jsonl"
    table: str = ""  # the name of the one table to export
    suggestions: bool = False


def review_project(number: int, *, to_manage: bool = False) -> Project:
    return project_of("review", number, to_manage=to_manage)


def described(project: Project) -> dict[str, Any]:
    """As the API gives it."""
    return {
        "id": project.number,
        "name": project.name,
        "owner": project.owner,
        "team": project.team,
        "switches": project.switches,
        "within": project.within,
    }


@blueprint.get("/projects")
def index() -> str:
    user = current_user()
    listed = projects.list_projects(services().projects, "review", user)
    with services().projects.connect() as connection:
        progress = {project.id: queue.progress_of(connection, project, user.name) for project in listed}
    return render_template("projects.html", projects=listed, progress=progress)


@blueprint.get(PROJECT)
def overview(number: int) -> str:
    project, user, page = review_project(number), current_user(), parameters(Page).page
    with services().projects.connect() as connection:
        tables = importing.table_names(connection, project)
        documents = queue.assigned_documents(
            connection, project, user.name, offset=(page - 1) * _DOCUMENTS_A_PAGE, limit=_DOCUMENTS_A_PAGE + 1
        )
        return render_template(
            "project.html",
            project=project,
            manages=project.is_managed_by(user),
            team={name: queue.progress_of(connection, project, name) for name in project.team.annotators},
            waiting=queue.queue(connection, project, user.name, _QUEUE_SHOWN),
            documents=documents[:_DOCUMENTS_A_PAGE],
            tables=tables,
            has_several_parts=importing.has_several_parts(connection, project, tables),
            page=page,
            has_more=len(documents) > _DOCUMENTS_A_PAGE,
        )


@blueprint.get("/api/projects")
def list_all() -> Response:
    listed = projects.list_projects(services().projects, "review", current_user())
    return json_response(list(map(described, listed)))


@blueprint.post("/api/projects")
def create() -> Response:
    request.max_content_length = MAX_UPLOAD_BYTES
    form, owner = parameters(NewProject), current_user().name
    project = Project(
        kind="review",
        name=form.name.strip(),
        owner=owner,
        team=Team(user_names(form.annotators) or (owner,), overlap=form.overlap, readers=form.readers),
        switches=Switches(frozen=form.frozen, hide_suggestions=form.hide_suggestions),
        within=form.within.strip() or None,
    )
    with _import() as (source, notices):
        stored = importing.create_project(services().projects, services().linker, project, source)
    return _imported(described(stored), notices)


@blueprint.post(f"/api{PROJECT}/documents")
def add_documents(number: int) -> Response:
    request.max_content_length = MAX_UPLOAD_BYTES
    project = review_project(number, to_manage=True)
    with _import() as (source, notices):
        added = importing.add_documents(services().projects, services().linker, project, source)
    return _imported({"added": added}, notices)


@contextmanager
def _import() -> Iterator[tuple[importing.Import, list[str]]]:
    with uploaded(request.files.getlist("files"), parameters(TableChoice)) as upload:
        links = parameters(Links).links
        yield importing.Import(upload.documents, upload.tables, current_user().name, links), upload.notices


def _imported(answer: dict[str, Any], notices: list[str]) -> Response:
    return json_response(answer | {"notices": notices} if notices else answer, 201)


@blueprint.put(f"/api{PROJECT}/switches")
def set_switches(number: int) -> Response:
    project, switches = review_project(number, to_manage=True), json_body(Switches)
    projects.set_switches(services().projects, project, switches)
    return json_response(switches)


@blueprint.get(f"/api{PROJECT}/export")
def export(number: int) -> Response:
    asked, engine, gazetteer = parameters(Export), services().projects, services().linker.gazetteer
    annotator = asked.annotator and user_name(asked.annotator)
    project = review_project(number, to_manage=annotator != current_user().name)
    if asked.suggestions and (not annotator or asked.format == "atd"):
        raise InputError(
            "Gold and ATD-MCL files hold people's answers only, so they cannot include suggestions."
        )
    if not annotator:
        documents = reports.gold_documents(engine, gazetteer, project)
    elif annotator in project.team.annotators:
        documents = reports.annotated_documents(
            engine, project, annotator, with_suggestions=asked.suggestions
        )
    else:
        raise MissingError(f"{annotator} is not one of this project's annotators.")
    with engine.connect() as connection:
        tables = importing.stored_tables(connection, project)
    if asked.table:
        tables = [file for file in tables if file.name == asked.table]
        if not tables:
            raise MissingError(f"The project has no table named {asked.table[:200]!r}.")
        documents = (document for document in documents if table_of(document) == asked.table)
    name = f"{project.name}-{annotator or 'gold'}"
    if asked.format == "corrections":
        table = corrections_table(documents, dismissed_names(engine, project, annotator or None))
        return attachment(table, f"{name}-corrections.csv", "text/csv")
    return download(documents, asked.format, name, gazetteer, tables, names_reviewers=asked.suggestions)


@blueprint.get(f"/api{PROJECT}/log")
def log(number: int) -> Response:
    project = review_project(number, to_manage=True)
    lines = msgspec.json.Encoder().encode_lines(reports.edit_log(services().projects, project))
    return attachment(lines, f"{project.name}-log.jsonl", "application/x-ndjson")
