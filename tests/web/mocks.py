"""Other servers on loopback: one of map tiles, and a TLS proxy."""

import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ONE_PIXEL = b"GIF89a\x01\x00\x01\x00\x00\x00\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"


class _Quiet(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, headers, body):
        with suppress(ConnectionError):  # the browser has given up on it
            self.send_response_only(status)
            for name, value in headers:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)


@contextmanager
def _running(server):
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


class _TileHandler(_Quiet):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.server.mood == "hangs":
            self.server.released.wait()
        elif self.server.mood == "fails":
            self.answer(503, [], b"")
        else:
            self.answer(200, [("Content-Type", "image/gif")], ONE_PIXEL)


@contextmanager
def tile_server():
    """Its `mood` is "answers", "fails" or "hangs", and `asked` has the paths of the requests."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _TileHandler)
    server.mood, server.asked, server.released = "answers", [], threading.Event()
    server.template = f"http://127.0.0.1:{server.server_port}/{{z}}/{{x}}/{{y}}.gif"
    with _running(server):
        yield server
        server.released.set()


class _ProxyHandler(_Quiet):
    def forward(self):
        headers = dict(self.headers) | {"X-Forwarded-For": "127.0.0.1", "X-Forwarded-Proto": "https"}
        if not self.server.keeps_host:
            headers["Host"] = self.server.backend
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        connection = HTTPConnection(self.server.backend, timeout=60)
        connection.request(self.command, self.path, body, headers)
        with connection.getresponse() as response:
            self.answer(response.status, response.getheaders(), response.read())
        connection.close()

    do_GET = do_POST = do_PUT = forward  # noqa: N815


@contextmanager
def tls_proxy(folder):
    """Set its `backend` to a host and port. Like nginx, it sends that as Host, unless it `keeps_host`."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = ["openssl", "req", "-x509", "-nodes", "-days", "1", "-subj", "/CN=127.0.0.1"]
    kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*request, *kind, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server = ThreadingHTTPServer(("127.0.0.1", 0), _ProxyHandler)
    server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    server.handle_error = lambda *_: None  # a browser drops its first handshake with an unknown certificate
    server.url, server.certificate, server.keeps_host = (
        f"https://127.0.0.1:{server.server_port}",
        certificate,
        False,
    )
    with _running(server):
        yield server
