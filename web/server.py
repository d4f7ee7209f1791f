"""Runs the app under Waitress."""

import logging
import socket

import msgspec
import waitress
from flask import Flask
from waitress.channel import HTTPChannel
from waitress.task import ErrorTask

from geolinker.collector import seldom_collecting
from geolinker.errors import GeolinkerError
from geolinker.web.failures import Failure, Problem, too_large
from geolinker.web.settings import MAX_UPLOAD_BYTES, Settings

# Enough that long imports hold up neither others nor their own progress. More would only take turns.
_THREADS = 8
_CONNECTIONS = 500


class _JsonErrorTask(ErrorTask):
    """Waitress refuses malformed and oversized requests itself; this gives those answers the app's shape."""

    def execute(self) -> None:
        error = self.request.error
        message = too_large(MAX_UPLOAD_BYTES) if error.code == 413 else error.body
        body = msgspec.json.encode(Failure(Problem(error.code, message)))
        self.status = f"{error.code} {error.reason}"
        self.response_headers.append(("Content-Type", "application/json"))
        self.set_close_on_finish()
        self.content_length = len(body)
        self.write(body)


class _Channel(HTTPChannel):
    error_task_class = _JsonErrorTask


class Server:
    """Listens from the moment it is made. Port 0 takes a free one, which `url` then shows."""

    def __init__(self, app: Flask, settings: Settings, port: int) -> None:
        listener = _listen(settings.host, port)
        host = "localhost" if settings.host in ("0.0.0.0", "::") else settings.host
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is normal under load
        self._server = waitress.create_server(
            app,
            sockets=[listener],
            threads=_THREADS,
            connection_limit=_CONNECTIONS,
            max_request_body_size=MAX_UPLOAD_BYTES,
            url_scheme=(settings.public_origin or "http").partition(":")[0],
            clear_untrusted_proxy_headers=False,  # the app trusts none, and looks for them to refuse a proxy
            ident="geolinker",
        )
        self._server.channel_class = _Channel

    def run(self) -> None:
        """Serve until interrupted."""
        with seldom_collecting():
            self._server.run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise GeolinkerError(
            f"Cannot listen on {host}, port {port}: {cause}. See --host and --port."
        ) from None
