"""Who may reach the server over HTTP."""

import json
import subprocess
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from stack import SIDEMAN, in_own_network

HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    },
}


def status(address, **headers):
    usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    connection = HTTPConnection(address, timeout=30)
    connection.request("POST", "/mcp", json.dumps(HELLO), usual | headers)
    (response := connection.getresponse()).read()
    return response.status


def test_foreign_origins_and_hosts_are_refused(home):
    address = urlsplit(home.serve_http("--log", "traffic.log")).netloc
    assert status(address) == status(address, Origin="http://localhost:6274") == 200
    for origin in (
        "https://a.example",
        "null",
        "http://localhost.example",
        "http://localhost@a.example",
        "http://[",
    ):
        assert status(address, Origin=origin) == 403
    for host in ("a.example", "127.0.0.1.example:80", ""):
        assert status(address, Host=host) == 421
    assert Path("traffic.log").read_text().count('"protocolVersion"') == 4


def beyond_loopback():
    words = [*SIDEMAN, "mcp", "serve", "--http", "0.0.0.0:8765"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            token = [server.stderr.readline() for _ in range(2)][1].split()[-1]
            right = {"Authorization": f"Bearer {token}"}
            tries = [{}, {"Authorization": "Bearer é"}, right]
            tries += [right | {"Origin": "https://a.example"}, right | {"Host": "a.example:8765"}]
            return [
                status(f"{ip}:8765", **each) for ip in ("10.9.8.7", "127.0.0.1") for each in tries
            ]
        finally:
            server.terminate()


def test_beyond_loopback_needs_the_token(home):
    assert in_own_network(beyond_loopback) == [401, 401, 200, 403, 421] * 2
    assert (home.path / "token").stat().st_mode & 0o077 == 0


def test_a_port_that_is_taken_is_an_error(home):
    address = urlsplit(home.serve_http()).netloc
    done = subprocess.run(
        [*SIDEMAN, "mcp", "serve", "--http", address], capture_output=True, text=True
    )
    assert done.returncode == 2 and "cannot listen" in done.stderr
