"""Who is asking: by token, by session, or on a private server with no accounts, by the name they chose."""

import getpass
import threading
import time
from collections import deque
from functools import cache
from urllib.parse import quote, unquote

from flask import Blueprint, current_app, g, make_response, redirect, render_template, request, url_for
from werkzeug import Response

from geolinker.errors import InputError
from geolinker.web.context import needs_account, services
from geolinker.web.failures import wants_page
from geolinker.web.refusals import NotSignedInError
from geolinker.web.safety import is_reconciliation
from geolinker.web.store import accounts
from geolinker.web.store.accounts import User

blueprint = Blueprint("signin", __name__)

MAX_FAILURES_A_MINUTE = 10
_SESSION_COOKIE = "geolinker_session"
_NAME_COOKIE = "geolinker_name"
_OPEN_ENDPOINTS = {"static", "pages.map_file", "api.health", "signin.form", "signin.submit"}


class _Failures:
    """The wrong passwords of the last minute, by name."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, str]] = deque()
        self._lock = threading.Lock()

    def add(self, name: str) -> None:
        with self._lock:
            self._recent.append((time.monotonic(), name))

    def count(self, name: str) -> int:
        with self._lock:
            while self._recent and self._recent[0][0] < time.monotonic() - 60:
                self._recent.popleft()
            return sum(failed == name for _, failed in self._recent)


@blueprint.before_app_request
def guard() -> Response | None:
    """Every route needs a user unless it is listed as open, so a new route is closed by default."""
    if request.endpoint in _OPEN_ENDPOINTS or request.method == "OPTIONS":
        return None
    g.user = _signed_in_user() if needs_account() else _local_user()
    if g.user is not None:
        return None
    if wants_page():
        return redirect(url_for("signin.form", next=request.full_path.rstrip("?")))
    if _SESSION_COOKIE in request.cookies and not request.authorization:
        raise NotSignedInError("Your session has ended. Sign in again.")
    raise NotSignedInError("Sign in, or send a token from `geolinker accounts token`.")


@blueprint.get("/signin")
def form() -> str:
    return _form_page(None)


@blueprint.post("/signin")
def submit() -> Response:
    try:
        name = accounts.user_name(request.form.get("name", ""))
    except InputError as error:
        return make_response(_form_page(str(error)), 400)
    if not needs_account():
        return _enter(_NAME_COOKIE, quote(name))
    failures = current_app.extensions.setdefault("signin_failures", _Failures())
    if failures.count(name) >= MAX_FAILURES_A_MINUTE:
        return make_response(_form_page("Too many wrong passwords. Try again in a minute."), 429)
    if not accounts.password_matches(services().projects, name, request.form.get("password", "")):
        failures.add(name)
        return make_response(_form_page("The name or the password is wrong."), 401)
    return _enter(_SESSION_COOKIE, accounts.issue_token(services().projects, name, "session"))


@blueprint.post("/signout")
def leave() -> Response:
    accounts.revoke_token(services().projects, request.cookies.get(_SESSION_COOKIE, ""))
    response = redirect(url_for("signin.form"), 303)
    response.delete_cookie(_SESSION_COOKIE)
    return response


def _signed_in_user() -> User | None:
    engine = services().projects
    bearer = request.authorization.token if request.authorization else None
    if is_reconciliation():
        # OpenRefine sends no header, so its key is in the address. Such a key opens nothing else.
        if key := g.get("reconcile_key"):
            return accounts.user_of_token(engine, key, "reconcile")
        return accounts.user_of_token(engine, bearer or "", "api", "reconcile")
    if bearer:
        return accounts.user_of_token(engine, bearer, "api")
    return accounts.user_of_token(engine, request.cookies.get(_SESSION_COOKIE, ""), "session")


def _local_user() -> User:
    try:
        name = accounts.user_name(unquote(request.cookies.get(_NAME_COOKIE, "")))
    except InputError:
        name = _login_name()
    return User(name, has_account=False)


@cache
def _login_name() -> str:
    try:
        return accounts.user_name(getpass.getuser())
    except (InputError, KeyError, OSError):
        return "annotator"


def _form_page(problem: str | None) -> str:
    if needs_account() and not accounts.has_accounts(services().projects):
        problem = "This server has no account. Whoever runs it can make one with `geolinker accounts add`."
    return render_template("signin.html", needs_password=needs_account(), problem=problem)


def _enter(cookie: str, value: str) -> Response:
    target = request.args.get("next", "/")
    # Browsers read "//host" and "/\host" as another site, and drop tabs and line breaks first.
    is_local = target.startswith("/") and target[1:2] not in ("/", "\\") and target.isprintable()
    response = redirect(target if is_local else "/", 303)
    response.set_cookie(
        cookie, value, accounts.SESSION_LIFETIME, httponly=True, samesite="Lax", secure=request.is_secure
    )
    return response
