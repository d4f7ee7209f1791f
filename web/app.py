"""Puts the Flask app together."""

import mimetypes
from typing import TYPE_CHECKING

from flask import Flask
from sqlalchemy import Engine

from geolinker.web import failures, safety
from geolinker.web.context import Services
from geolinker.web.routes import pages, signin
from geolinker.web.settings import MAX_BODY_BYTES, Settings

if TYPE_CHECKING:
    from geolinker.linking.linker import Linker


def create_app(linker: "Linker", projects: Engine, settings: Settings | None = None) -> Flask:
    """The WSGI app. `projects` comes from `store.database.open_projects`."""
    settings = settings or Settings()
    # Windows' registry may call .js plain text, which browsers refuse to run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask("geolinker.web")
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES, MAX_FORM_MEMORY_SIZE=MAX_BODY_BYTES)
    app.extensions["geolinker"] = Services(linker, projects, settings)
    app.jinja_env.globals["settings"] = settings
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    safety.install(app)
    failures.install(app)
    for routes in (signin, pages):
        app.register_blueprint(routes.blueprint)
    return app
