"""A scriptable HTTP server on loopback."""

import hashlib
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit


class Request(NamedTuple):
    path: str
    params: dict
    headers: dict


class Reply(NamedTuple):
    """With `cut`, the connection closes after that many bytes of the body."""

    body: bytes = b""
    status: int = 200
    headers: dict | None = None
    cut: int | None = None


def file_reply(content, request):
    """What a file server answers, with ranges and conditions."""
    etag = f'"{hashlib.sha1(content).hexdigest()}"'
    if request.headers.get("If-None-Match") == etag:
        return Reply(status=304)
    if "Range" not in request.headers or request.headers.get("If-Range", etag) != etag:
        return Reply(content, headers={"ETag": etag})
    start = int(request.headers["Range"].removeprefix("bytes=").removesuffix("-"))
    if start >= len(content):
        return Reply(status=416)
    return Reply(
        content[start:],
        206,
        {"ETag": etag, "Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}"},
    )


class Server(ThreadingHTTPServer):
    """`routes` maps a path to a file's bytes or to a function of the request.

    `faults` maps a path to what happens to its next requests: a Reply to give, or a length to cut at.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes = {}
        self.faults = defaultdict(list)
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def publish(self, path, content):
        """Serve a file with its checksum beside it."""
        self.routes[path] = content
        self.routes[f"{path}.md5"] = f"{hashlib.md5(content).hexdigest()}  {path}\n".encode()

    def requests_for(self, path):
        return [request for request in self.requests if request.path == path]

    def answer(self, request):
        self.requests.append(request)
        fault = self.faults[request.path].pop(0) if self.faults[request.path] else None
        if isinstance(fault, Reply):
            return fault
        route = self.routes.get(request.path, lambda _: Reply(status=404))
        return (route(request) if callable(route) else file_reply(route, request))._replace(cut=fault)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        reply = self.server.answer(Request(url.path, dict(parse_qsl(url.query)), dict(self.headers)))
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(reply.body), **(reply.headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body[: reply.cut])

    def log_message(self, *arguments):
        pass
