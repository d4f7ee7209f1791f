"""What every kind of project has: finding it by its address, changing its team and deleting it."""

from typing import Annotated

from flask import Blueprint, Response
from msgspec import Meta, Struct

from geolinker.web import projects
from geolinker.web.context import current_user, services
from geolinker.web.payloads import json_body, json_response
from geolinker.web.projects import Project, ProjectKind
from geolinker.web.review.assigning import deal_again
from geolinker.web.store.accounts import user_names

blueprint = Blueprint("managing", __name__)

NUMBER = f"<int(max={projects.MAX_NUMBER}):number>"

_KIND_OF_SECTION = {section: kind for kind, section in projects.SECTIONS.items()}
_ANY_PROJECT = f"/api/<any({', '.join(_KIND_OF_SECTION)}):section>/{NUMBER}"


class Annotators(Struct):
    annotators: str


class Page(Struct):
    page: Annotated[int, Meta(ge=1, le=10**6)] = 1


def project_of(kind: ProjectKind, number: int, *, to_manage: bool = False) -> Project:
    return projects.find_project(services().projects, kind, number, current_user(), to_manage=to_manage)


@blueprint.put(f"{_ANY_PROJECT}/annotators")
def set_annotators(section: str, number: int) -> Response:
    engine, project = services().projects, project_of(_KIND_OF_SECTION[section], number, to_manage=True)
    team = projects.changed_team(engine, project, user_names(json_body(Annotators).annotators))
    if project.kind == "review":
        deal_again(engine, services().linker, project, team)
    else:  # event annotators take their tasks as they go
        with engine.begin() as connection:
            projects.store_team(connection, project, team)
    return json_response(team)


@blueprint.delete(_ANY_PROJECT)
def delete(section: str, number: int) -> Response:
    project = project_of(_KIND_OF_SECTION[section], number, to_manage=True)
    projects.delete_project(services().projects, project)
    return Response(status=204)
