"""Review projects: their pages, their import and their export."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

import msgspec
from flask import Blueprint, Response, render_template, request
from msgspec import Meta, Struct
from msgspec.structs import asdict

from geolinker.documents.validation import MAX_NAME_CHARACTERS
from geolinker.errors import InputError
from geolinker.linking.corrections.exchange import corrections_table
from geolinker.web.context import current_user, services
from geolinker.web.downloads import attachment, download
from geolinker.web.payloads import json_body, json_response, parameters
from geolinker.web.refusals import MissingError
from geolinker.web.review import assigning, importing, projects, queue, reports
from geolinker.web.review.dismissals import dismissed_names
from geolinker.web.review.imported_links import Treatment
from geolinker.web.review.projects import Project, Switches, Team
from geolinker.web.settings import MAX_UPLOAD_BYTES
from geolinker.web.store.accounts import user_name, user_names
from geolinker.web.table_files import TableChoice, table_of
from geolinker.web.uploads import uploaded

blueprint = Blueprint("projects", __name__)

PROJECT = "/projects/<int(max=2147483647):project_id>"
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


class Annotators(Struct):
    annotators: str


class Page(Struct):
    page: Annotated[int, Meta(ge=1, le=10**6)] = 1


class Export(Struct):
    annotator: str = ""  # empty for gold
    format: Literal["jsonl", "atd", "csv", "xlsx", "geojson", "corrections"] = "jsonl"
    table: str = ""  # the name of the one table to export
    suggestions: bool = False


def project_of(project_id: int, *, to_manage: bool = False) -> Project:
    return projects.get_project(services().projects, project_id, current_user(), to_manage=to_manage)


@blueprint.get("/projects")
def index() -> str:
    user = current_user()
    visible = projects.list_projects(services().projects, user)
    with services().projects.connect() as connection:
        listed = [(project, queue.progress_of(connection, project, user.name)) for project in visible]
    return render_template("projects.html", listed=listed)


@blueprint.get(PROJECT)
def overview(project_id: int) -> str:
    project, user, page = project_of(project_id), current_user(), parameters(Page).page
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
    return json_response(projects.list_projects(services().projects, current_user()))


@blueprint.post("/api/projects")
def create() -> Response:
    request.max_content_length = MAX_UPLOAD_BYTES
    form, owner = parameters(NewProject), current_user().name
    draft = Project(
        name=form.name.strip(),
        owner=owner,
        team=Team(user_names(form.annotators) or (owner,), form.overlap, form.readers),
        switches=Switches(form.frozen, form.hide_suggestions),
        within=form.within.strip() or None,
    )
    with _import() as (source, notices):
        project = importing.create_project(services().projects, services().linker, draft, source)
    return _imported(asdict(project), notices)


@blueprint.post(f"/api{PROJECT}/documents")
def add_documents(project_id: int) -> Response:
    request.max_content_length = MAX_UPLOAD_BYTES
    project = project_of(project_id, to_manage=True)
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


@blueprint.put(f"/api{PROJECT}/annotators")
def set_annotators(project_id: int) -> Response:
    project, names = project_of(project_id, to_manage=True), user_names(json_body(Annotators).annotators)
    return json_response(assigning.change_annotators(services().projects, services().linker, project, names))


@blueprint.put(f"/api{PROJECT}/switches")
def set_switches(project_id: int) -> Response:
    project, switches = project_of(project_id, to_manage=True), json_body(Switches)
    projects.set_switches(services().projects, project, switches)
    return json_response(switches)


@blueprint.delete(f"/api{PROJECT}")
def delete(project_id: int) -> Response:
    projects.delete_project(services().projects, project_of(project_id, to_manage=True))
    return Response(status=204)


@blueprint.get(f"/api{PROJECT}/export")
def export(project_id: int) -> Response:
    asked, engine, gazetteer = parameters(Export), services().projects, services().linker.gazetteer
    annotator = asked.annotator and user_name(asked.annotator)
    project = project_of(project_id, to_manage=annotator != current_user().name)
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
def log(project_id: int) -> Response:
    project = project_of(project_id, to_manage=True)
    lines = msgspec.json.Encoder().encode_lines(reports.edit_log(services().projects, project))
    return attachment(lines, f"{project.name}-log.jsonl", "application/x-ndjson")
