"""What a request handler needs from the running server."""

from dataclasses import dataclass
from typing import cast

from flask import current_app, g
from sqlalchemy import Engine

from geolinker.linking.linker import Linker
from geolinker.web.settings import Settings
from geolinker.web.store.accounts import User, has_accounts


@dataclass(frozen=True)
class Services:
    linker: Linker
    projects: Engine
    settings: Settings


def services() -> Services:
    return cast(Services, current_app.extensions["geolinker"])


def needs_account() -> bool:
    return not services().settings.is_private or has_accounts(services().projects)


def current_user() -> User:
    """Who is asking. The sign-in guard has settled that before any handler runs."""
    return cast(User, g.user)
