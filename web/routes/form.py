"""The calls of the form. The page holds the documents, and the server stores them only when asked."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

from flask import Blueprint, Response, render_template, request
from msgspec import Meta, Struct
from msgspec.structs import replace

from geolinker.documents.formats.output_options import without_unfound_nouns
from geolinker.documents.model import Cluster, Document, Review
from geolinker.documents.validation import check_document
from geolinker.errors import InputError
from geolinker.linking.corrections.exchange import corrections_table
from geolinker.web.context import current_user, services
from geolinker.web.downloads import attachment, download
from geolinker.web.example import examples
from geolinker.web.payloads import decode_json, json_body, json_response, parameters
from geolinker.web.previews import preview
from geolinker.web.progress import tracked
from geolinker.web.projects import Project, Team
from geolinker.web.refusals import TooLargeError
from geolinker.web.review.actions import DocumentAction
from geolinker.web.review.clusters import without_candidates
from geolinker.web.review.editing import edited
from geolinker.web.review.imported_links import Treatment, with_links_treated
from geolinker.web.review.importing import Import, create_project
from geolinker.web.review.rows import frames_in
from geolinker.web.review.suggestions import suggest
from geolinker.web.routes.api import Words
from geolinker.web.routes.projects import described
from geolinker.web.settings import (
    MAX_DOCUMENT_CHARACTERS,
    MAX_DOCUMENT_CLUSTERS,
    MAX_UPLOAD_BYTES,
    check_size,
)
from geolinker.web.store.tables import now
from geolinker.web.table_files import TableChoice, TableFile
from geolinker.web.uploads import received, uploaded

blueprint = Blueprint("form", __name__)

_SEARCH_RESULTS = 9  # one for each digit


class Scope(Struct, kw_only=True):
    near: Words = ""
    within: Words = ""


class Linking(Scope):
    document: Document
    action: DocumentAction | None = None  # to apply first


class Dropped(Scope):
    links: Treatment = "keep"


class Search(Scope):
    name: Words
    region: Annotated[list[Words], Meta(max_length=10)] = []  # a row's own limits
    frames: Words = ""  # those of its table, as its document has them


class Result(Scope):
    name: str
    format: Literal["jsonl", "csv", "xlsx", "geojson", "html", "corrections"] = "jsonl"


@blueprint.get("/")
def page() -> str:
    return render_template("form.html")


@blueprint.get("/example")
def example() -> Response:
    return json_response(examples(services().linker.gazetteer))


@blueprint.post("/api/form/link")
def link() -> Response:
    asked = json_body(Linking)
    document = check_document(asked.document)
    check_size(document)
    if asked.action:
        review = Review(who=current_user().name, when=now(), suggestion_shown=True)
        document = edited(document, asked.action, review, services().linker.gazetteer)
    return json_response(next(_linked([document], asked)))


@blueprint.post("/api/form/files")
def link_files() -> Response:
    request.max_content_length = MAX_UPLOAD_BYTES
    asked = parameters(Dropped)
    with uploaded(request.files.getlist("files"), parameters(TableChoice)) as upload:
        documents = with_links_treated(_few(upload.documents), asked.links, services().linker.gazetteer)
    linked = list(tracked(_linked(documents, asked), "Linking", len(documents)))
    return json_response({"documents": linked, "notices": upload.notices})


@blueprint.post("/api/form/download")
def download_result() -> Response:
    with _result() as (asked, documents, tables):
        if asked.format == "corrections":
            no_places = decode_json(request.files["no_places"].read(), dict[str, list[str]])
            return attachment(_corrections(documents, no_places), f"{asked.name}.csv", "text/csv")
        if asked.format != "jsonl":
            documents = list(map(without_unfound_nouns, documents))
        return download(documents, asked.format, asked.name, services().linker.gazetteer, tables)


@blueprint.post("/api/form/keep")
def keep_as_project() -> Response:
    owner = current_user().name
    with _result() as (asked, documents, tables):
        project = Project(
            kind="review",
            name=asked.name.strip(),
            owner=owner,
            team=Team((owner,)),
            within=asked.within or None,
        )
        stored = create_project(
            services().projects, services().linker, project, Import(documents, tables, owner)
        )
    return json_response(described(stored), 201)


@blueprint.post("/api/preview")
def preview_upload() -> Response:
    request.max_content_length = MAX_UPLOAD_BYTES
    with received(request.files.getlist("files")) as (paths, notices):
        return json_response({"preview": preview(paths, parameters(TableChoice)), "notices": notices})


@blueprint.post("/api/candidates")
def search() -> Response:
    """For the form and the desk: a name's link with its candidates, inside a row's own limits too."""
    asked = json_body(Search)
    document = Document("search", clusters=[Cluster("c1", names=[asked.name], within=asked.region)])
    [linked] = services().linker.link_all(
        [document],
        near=asked.near or None,
        within=asked.within or None,
        candidates=_SEARCH_RESULTS,
        frames=frames_in(asked.frames),
    )
    return json_response((linked.clusters or [])[0].link)


def _linked(documents: Iterable[Document], scope: Scope) -> Iterator[Document]:
    return suggest(services().linker, documents, scope.within or None, scope.near or None)


def _corrections(documents: list[Document], no_places: dict[str, list[str]]) -> bytes:
    """No later run has a pasted text's id, so what is no place in it goes under "", and holds everywhere."""
    if "" in no_places and documents:
        pasted = documents[0]
        still_marked = [replace(cluster, link=None) for cluster in pasted.clusters or ()]
        documents = [pasted, replace(pasted, id="", clusters=still_marked)]
    return corrections_table(documents, no_places)


def _few(documents: Iterable[Document]) -> list[Document]:
    """Together no more than one document may be, since a page shows them all."""
    kept, clusters, characters = [], 0, 0
    for document in documents:
        check_size(document)
        clusters += max(1, len(document.clusters or ()))
        characters += len(document.text or "")
        if clusters > MAX_DOCUMENT_CLUSTERS or characters > MAX_DOCUMENT_CHARACTERS:
            raise TooLargeError(
                f"The form shows up to {MAX_DOCUMENT_CLUSTERS:,} places and {MAX_DOCUMENT_CHARACTERS:,} "
                "characters. A project takes more."
            )
        kept.append(document)
    if not kept:
        raise InputError("The files hold no document.")
    return kept


@contextmanager
def _result() -> Iterator[tuple[Result, list[Document], list[TableFile]]]:
    """The page's documents as the user has corrected them, and the tables that they came from."""
    request.max_content_length = MAX_UPLOAD_BYTES
    asked, files = parameters(Result), request.files.getlist("files")
    documents = list(map(check_document, decode_json(request.files["documents"].read(), list[Document])))
    documents = list(map(without_candidates, documents))
    if files:
        with uploaded(files, parameters(TableChoice)) as upload:
            yield asked, documents, upload.tables
    else:
        yield asked, documents, []
