"""The server that these tests start lets in only its own link's browser."""

import http.client
import json
from contextlib import closing
from urllib.parse import quote, urlsplit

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


@pytest.mark.parametrize("path", ["/", "/?token=wrong", "/?token=%E4%B8%AD", "/file/x", "/rows/x"])
def test_nothing_is_served_without_the_token(ask, path):
    assert ask(path).status == 401


def test_another_hosts_name_or_origin_is_refused(ask, cookie):
    assert ask("/", Cookie=cookie, Host="elsewhere.example").status == 400
    assert ask("/", Cookie=cookie, Origin="http://127.0.0.1:1").status == 403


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


def test_an_upload_is_guarded_and_capped(ask, cookie):
    path = "/upload?name=a.csv"
    assert ask(path, "PUT", b"a").status == 401
    assert ask(path, "PUT", b"a", Cookie=cookie, Origin="null").status == 403
    too_long = {"Content-Length": str(MOST_BYTES + 1)}
    assert ask(path, "PUT", b"a", Cookie=cookie, **too_long).status == 413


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
