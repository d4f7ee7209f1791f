"""The pages under /events, and the calls that they make."""

import msgspec
from flask import Blueprint, Response, redirect, render_template, request, url_for
from werkzeug import Response as Redirect

from geolinker.events.annotation.labels import Rule
from geolinker.events.annotation.votes import QUESTIONS, Ruling, encode_decisions
from geolinker.events.formats.reading import read_corpus
from geolinker.events.formats.writing import packed_release
from geolinker.web import projects
from geolinker.web.context import current_user, services
from geolinker.web.downloads import attachment
from geolinker.web.events import seats, work
from geolinker.web.events.corpora import create_project
from geolinker.web.payloads import json_body, json_response, parameters
from geolinker.web.projects import MAX_NUMBER, Project, Team
from geolinker.web.refusals import StaleError
from geolinker.web.routes.managing import NUMBER, Page, project_of
from geolinker.web.settings import MAX_UPLOAD_BYTES
from geolinker.web.store.accounts import user_names
from geolinker.web.uploads import received

blueprint = Blueprint(
    "events", __name__, static_folder="static", static_url_path="/events/static", template_folder="templates"
)

_PROJECT = f"/events/{NUMBER}"
_TASK = f"{_PROJECT}/tasks/<int(min=1, max={MAX_NUMBER}):task_id>"
_TASKS_A_PAGE = 100


class NewProject(msgspec.Struct):
    name: str
    annotators: str = ""


class ChosenRule(msgspec.Struct):
    rule: Rule


def _project(number: int, *, to_manage: bool = False) -> Project:
    return project_of("events", number, to_manage=to_manage)


@blueprint.get("/events", strict_slashes=False)
def index() -> str:
    return render_template(
        "events/index.html", projects=projects.list_projects(services().projects, "events", current_user())
    )


@blueprint.get(_PROJECT)
def overview(number: int) -> str:
    project, user, view, engine = _project(number), current_user(), parameters(Page), services().projects
    with engine.connect() as connection:
        listed = seats.list_tasks(connection, project, user.name)
        team = seats.team_progress(connection, project, len(listed))
    labelling = work.labelling_of(engine, project) if project.is_managed_by(user) else None
    unsettled = zip(listed, work.unsettled_by_task(labelling), strict=True) if labelling else ()
    return render_template(
        "events/project.html",
        project=project,
        view=view,
        tasks=listed[(view.page - 1) * _TASKS_A_PAGE : view.page * _TASKS_A_PAGE],
        has_more=len(listed) > view.page * _TASKS_A_PAGE,
        finished=sum(task.finished is True for task in listed),
        next_task=seats.next_task(listed),
        team=team,
        report=labelling and labelling.report,
        unsettled={task.id: count for task, count in unsettled if count},
    )


@blueprint.get(f"{_PROJECT}/next")
def next_task(number: int) -> Redirect:
    task = seats.take_next_task(services().projects, _project(number), current_user().name)
    return redirect(
        url_for(".task", number=number, task_id=task.id) if task else url_for(".overview", number=number)
    )


@blueprint.get(_TASK)
def task(number: int, task_id: int) -> str:
    project = _project(number)
    articles = work.articles_of(services().projects, project, task_id)
    return render_template("events/task.html", project=project, articles=articles, questions=QUESTIONS)


@blueprint.get(f"{_TASK}/rulings")
def rulings(number: int, task_id: int) -> str:
    project, engine = _project(number, to_manage=True), services().projects
    labelling = work.labelling_of(engine, project, task_id)
    return render_template(
        "events/rulings.html",
        project=project,
        articles=labelling.finished.articles(),
        verdicts={
            pair: each for pair, each in labelling.verdicts.items() if each.voted != "full" or each.ruling
        },
        questions=QUESTIONS,
    )


@blueprint.post("/api/events")
def create() -> Response:
    request.max_content_length = MAX_UPLOAD_BYTES
    form, owner = parameters(NewProject), current_user().name
    team = Team.for_events(user_names(form.annotators) or (owner,))
    with received(request.files.getlist("files")) as (paths, notices):
        corpus = read_corpus(*paths)
    project = Project(kind="events", name=form.name.strip(), owner=owner, team=team, notices=tuple(notices))
    stored = create_project(services().projects, project, corpus)
    return json_response({"id": stored.number, "notices": stored.notices}, 201)


@blueprint.put(f"/api{_PROJECT}/rule")
def set_rule(number: int) -> Response:
    project, chosen = _project(number, to_manage=True), json_body(ChosenRule)
    projects.set_rule(services().projects, project, chosen.rule)
    return json_response(chosen)


@blueprint.get(f"/api{_TASK}")
def read_task(number: int, task_id: int) -> Response:
    engine, project = services().projects, _project(number)
    articles = work.articles_of(engine, project, task_id)
    sheet = work.read_sheet(engine, task_id, current_user().name)
    return json_response(
        {"articles": articles, "sheet": sheet, "is_open": work.is_open(engine, project, task_id, sheet)}
    )


@blueprint.put(f"/api{_TASK}")
def save_sheet(number: int, task_id: int) -> Response:
    project, sheet = _project(number), json_body(work.Sheet)
    if sheet.annotator != current_user().name:
        raise StaleError(
            f"This page was opened as {sheet.annotator}, and you are now {current_user().name}. Reload it."
        )
    return json_response({"revision": work.save_sheet(services().projects, project, task_id, sheet)})


@blueprint.post(f"/api{_TASK}/rulings")
def rule(number: int, task_id: int) -> Response:
    project = _project(number, to_manage=True)
    ruling = msgspec.structs.replace(json_body(Ruling), adjudicator=current_user().name)
    work.save_ruling(services().projects, project, task_id, ruling)
    return json_response(ruling, 201)


@blueprint.get(f"/api{_PROJECT}/votes")
def votes(number: int) -> Response:
    project = _project(number, to_manage=True)
    lines = encode_decisions(work.decisions_of(services().projects, project))
    return attachment(lines, f"{project.name}-votes.jsonl", "application/x-ndjson")


@blueprint.get(f"/api{_PROJECT}/corpus")
def corpus(number: int) -> Response:
    project = _project(number, to_manage=True)
    labelled = work.labelling_of(services().projects, project).corpus()
    return attachment(packed_release(labelled), f"{project.name}.zip", "application/zip")
