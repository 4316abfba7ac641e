"""The server that these tests start lets in only its own link's browser."""

import http.client
import json
from contextlib import closing
from socket import create_connection
from urllib.parse import quote, urlsplit

import nicegui
import pytest
from starlette.responses import Response
from starlette.testclient import TestClient
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from burnish.app.guard import AppGuard
from burnish.app.transfer import MOST_BYTES


@pytest.fixture
def ask(server):
    def asked(path, method="GET", body=None, **headers):
        with closing(http.client.HTTPConnection(urlsplit(server.link).netloc, timeout=60)) as line:
            line.request(method, path, body, headers)
            reply = line.getresponse()
            reply.content = reply.read()
            return reply

    return asked


@pytest.fixture
def cookie(server, ask):
    return ask(server.link.removeprefix(server.address)).headers["Set-Cookie"].partition(";")[0]


def test_the_link_becomes_a_cookie_that_scripts_cannot_read(server, ask, cookie):
    reply = ask(server.link.removeprefix(server.address))
    assert (reply.status, reply.headers["Location"]) == (303, "/")
    assert "HttpOnly" in reply.headers["Set-Cookie"]
    page = ask("/", Cookie=cookie)
    assert page.status == 200
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize("path", ["/?token=wrong", "/?token=%E4%B8%AD", "/?token="])
def test_a_wrong_token_is_refused(ask, path):
    assert ask(path).status == 401


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/"),
        ("GET", "/p/-/odds"),
        ("GET", "/file/x"),
        ("GET", "/favicon.ico"),
        ("GET", f"/_nicegui/{nicegui.__version__}/static/nicegui.js"),
        ("GET", "/_nicegui_ws/socket.io/?EIO=4&transport=polling"),
        ("POST", "/rows/x"),
        ("POST", "/rows/x/values"),
        ("PUT", "/upload?name=a.csv"),
        ("OPTIONS", "/no/such/route"),
    ],
)
def test_every_route_needs_the_token_and_the_apps_own_host_and_origin(ask, cookie, method, path):
    assert ask(path, method).status == 401
    assert ask(path, method, Cookie=cookie, Host="elsewhere.example").status == 400
    assert ask(path, method, Cookie=cookie, Origin="http://127.0.0.1:1").status == 403
    assert ask(path, method, Cookie=cookie, Origin="null").status == 403


def test_the_socket_needs_the_token_and_the_apps_own_origin(server, cookie):
    address = server.address.replace("http", "ws") + "/_nicegui_ws/socket.io/"
    address += "?EIO=4&transport=websocket"

    def greeting(origin, **headers):
        with connect(address, origin=origin, additional_headers=headers, proxy=None) as socket:
            return socket.recv()

    assert "sid" in greeting(server.address, Cookie=cookie)
    for origin, headers in [(server.address, {}), ("http://127.0.0.1:1", {"Cookie": cookie})]:
        with pytest.raises(InvalidStatus, match="403"):
            greeting(origin, **headers)


def test_the_socket_is_refused_under_another_hosts_name(server, cookie):
    place = urlsplit(server.link)
    address = "ws://elsewhere.example/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
    with (
        create_connection((place.hostname, place.port)) as line,
        pytest.raises(InvalidStatus, match="403"),
        connect(address, sock=line, additional_headers={"Cookie": cookie}, proxy=None),
    ):
        pass


def test_an_upload_is_capped_by_a_length_that_it_must_state(ask, cookie):
    path = "/upload?name=a.csv"
    too_long = {"Content-Length": str(MOST_BYTES + 1)}
    assert ask(path, "PUT", b"a", Cookie=cookie, **too_long).status == 413
    in_chunks = {"Transfer-Encoding": "chunked"}
    assert ask(path, "PUT", b"1\r\na\r\n0\r\n\r\n", Cookie=cookie, **in_chunks).status == 411


def test_an_uploads_name_cannot_lead_out_of_the_folder(server, ask, cookie):
    reply = ask(f"/upload?name={quote('../../../out.csv')}", "PUT", b"a", Cookie=cookie)
    assert (server.folder / ".incoming" / json.loads(reply.content) / "out.csv").exists()


@pytest.mark.parametrize("path", ["/../private.csv", "/file/..%2Fprivate.csv", "/p/../open"])
def test_a_file_beside_the_folder_stays_private(server, ask, cookie, path):
    (server.folder.parent / "private.csv").write_text("salary\n1\n")
    assert b"salary" not in ask(path, Cookie=cookie).content


def test_the_link_that_starts_the_browser_works_once():
    guard = AppGuard(Response(), "token", {"once"}, 80, "en")
    callers = (TestClient(guard, headers={"Host": "localhost:80"}) for _ in range(2))
    assert [caller.get("/?token=once").status_code for caller in callers] == [200, 401]
