"""What a request handler needs from the running server."""

from dataclasses import dataclass
from typing import cast

from flask import current_app, g
from sqlalchemy import Engine

from geolinker.linking.linker import Linker
from geolinker.web.settings import Settings
from geolinker.web.store.accounts import User, has_accounts


@dataclass
class Services:
    linker: Linker
    projects: Engine
    settings: Settings
    has_had_accounts: bool = False

    def needs_account(self) -> bool:
        """Once true, it stays so, or removing the last account would open a running server to anyone."""
        if not self.settings.is_private:
            return True
        if not self.has_had_accounts and has_accounts(self.projects):
            self.has_had_accounts = True
        return self.has_had_accounts


def services() -> Services:
    return cast(Services, current_app.extensions["geolinker"])


def needs_account() -> bool:
    return services().needs_account()


def current_user() -> User:
    """Who is asking. The sign-in guard has settled that before any handler runs."""
    return cast(User, g.user)
