import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

import httpx
from click.testing import CliRunner

from geolinker.cli import main
from geolinker.web.settings import MAX_UPLOAD_BYTES


def test_it_listens_on_loopback(server):
    assert urlsplit(server).hostname == "127.0.0.1"
    assert httpx.get(f"{server}/api/health", trust_env=False).json()["status"] == "ok"


def test_a_huge_body_is_refused_before_it_is_sent(server):
    connection = HTTPConnection(urlsplit(server).netloc, timeout=30)
    connection.request("POST", "/api/projects", headers={"Content-Length": str(MAX_UPLOAD_BYTES + 1)})
    with connection.getresponse() as response:
        assert json.load(response)["error"] == {
            "status": 413,
            "message": "The request is larger than the limit of 64 MiB.",
        }


def test_a_port_in_use_gets_one_message(server, world, tmp_path):
    port = str(urlsplit(server).port)
    result = CliRunner().invoke(
        main, ["serve", "--db", world, "--projects", str(tmp_path / "p.db"), "--port", port]
    )
    assert result.exit_code == 1
    assert result.output.startswith(f"Error: Cannot listen on 127.0.0.1, port {port}: ")


def test_a_proxy_does_not_open_a_private_server(server):
    response = httpx.get(f"{server}/api/projects", headers={"X-Forwarded-For": "192.0.2.1"}, trust_env=False)
    assert (response.status_code, "--url" in response.text) == (403, True)
