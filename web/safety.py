"""Keeps other sites out: the Host and Origin checks, and the headers that bind the browser."""

import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask, Response, request

from geolinker.web.context import services
from geolinker.web.refusals import ForbiddenError
from geolinker.web.settings import Settings, is_loopback


def install(app: Flask) -> None:
    app.before_request(_check_host)
    app.before_request(_check_origin)
    app.after_request(_add_headers)


def is_reconciliation() -> bool:
    """Whether the request is for the one service that other origins may call."""
    return request.path == "/reconcile" or request.path.startswith("/reconcile/")


def _check_host() -> None:
    """A site whose DNS name points at this machine would otherwise count as our own origin."""
    name, settings = _host_name(f"//{request.host}"), services().settings
    if settings.is_private and any(header in request.headers for header in ("Forwarded", "X-Forwarded-For")):
        raise ForbiddenError(
            "A proxy serves beyond this machine, which needs `geolinker serve --url` and sign-in."
        )
    if not _is_own_name(name, settings):
        raise ForbiddenError(
            f"This server does not answer to the name {name!r}. See `geolinker serve --url`."
        )


def _is_own_name(name: str, settings: Settings) -> bool:
    if is_loopback(name):
        return True
    if settings.is_private:
        return False
    try:
        ip_address(name)
    except ValueError:
        own = (settings.host, socket.gethostname(), _host_name(settings.public_url or ""))
        return bool(name) and name in map(str.lower, own)
    return True


def _host_name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _check_origin() -> None:
    if is_reconciliation() or request.endpoint == "static":
        return
    origin = request.headers.get("Origin")
    own_origins = (request.host_url.rstrip("/").lower(), services().settings.public_origin)
    follows_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    # Another port of localhost is "same-site", and browsers share cookies with it.
    from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if (origin is not None and origin not in own_origins) or (from_elsewhere and not follows_link):
        raise ForbiddenError(
            "Requests from other sites are refused. Behind a proxy, see `geolinker serve --url`."
        )


def _add_headers(response: Response) -> Response:
    policy = (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; base-uri 'none'; "
        # Leaflet cancels a tile by pointing it at a data: image.
        f"form-action 'self'; img-src 'self' data: {services().settings.tile_origin or ''}"
    ).rstrip()
    headers = response.headers
    if is_reconciliation():
        headers["Access-Control-Allow-Origin"] = "*"
        headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type"
    else:
        policy += "; frame-ancestors 'none'"
        headers["Cross-Origin-Resource-Policy"] = "same-origin"
    headers["Content-Security-Policy"] = policy
    headers["X-Content-Type-Options"] = "nosniff"
    headers["Referrer-Policy"] = "same-origin"
    headers.setdefault("Cache-Control", "no-store")
    return response
