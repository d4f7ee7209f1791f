"""Puts the Flask app together."""

import mimetypes

from flask import Flask
from sqlalchemy import Engine

from geolinker.linking.linker import Linker
from geolinker.web import events, failures, safety
from geolinker.web.context import Services
from geolinker.web.routes import api, form, managing, pages, progress, projects, reconcile, review, signin
from geolinker.web.settings import MAX_BODY_BYTES, Settings
from geolinker.web.store.accounts import has_accounts


def create_app(linker: Linker, engine: Engine, settings: Settings | None = None) -> Flask:
    """The WSGI app. `engine` comes from `store.database.open_projects`."""
    settings = settings or Settings()
    # Windows' registry may call .js plain text, which browsers refuse to run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask("geolinker.web")
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES, MAX_FORM_MEMORY_SIZE=MAX_BODY_BYTES)
    app.extensions["geolinker"] = Services(linker, engine, settings, has_accounts(engine))
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    safety.install(app)
    failures.install(app)
    for routes in (signin, progress, pages, form, api, managing, projects, review, reconcile, events):
        app.register_blueprint(routes.blueprint)
    app.register_blueprint(reconcile.blueprint, url_prefix=reconcile.KEYED_PREFIX, name="keyed_reconcile")
    return app
