"""Who may use the app: a browser on this computer that has opened the printed link."""

import html
import secrets
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from burnish.messages import LANGUAGES, Face, Message, speaking_in, speaking_to

LANGUAGE_COOKIE = "burnish-language"
# The browser itself then refuses any request to another host, and any other site's frame.
POLICY = (
    "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'self'; form-action 'self'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class AppGuard:
    """ASGI middleware that checks every request and socket before any of its body is read.

    The link's token is exchanged for a cookie. The Host header must name this server, which stops
    DNS rebinding, and so must Origin, since a page on another local port is sent the cookie too.

    What is let in runs in its browser's language. Event handlers and jobs inherit that context.
    """

    app: ASGIApp
    token: str
    single_use: set[str]  # tokens for a browser's command line, which other accounts can read
    port: int
    language: str  # for a browser that has not chosen one

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)

        async def send_with_headers(event: Event) -> None:
            if event["type"] == "http.response.start":
                headers = MutableHeaders(scope=event)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(event)

        caller = HTTPConnection(scope)
        chosen = caller.cookies.get(LANGUAGE_COOKIE)
        with speaking_in(chosen if chosen in LANGUAGES else self.language), speaking_to(Face.PAGE):
            answer = self._own_answer(caller)
            if answer and scope["type"] == "websocket":
                return await send({"type": "websocket.close"})
            return await (answer or self.app)(scope, receive, send_with_headers)

    @property
    def _cookie(self) -> str:
        return f"burnish-{self.port}"  # cookies ignore ports, and two apps may run at once

    def _own_answer(self, caller: HTTPConnection) -> Response | None:
        """A refusal, or the exchange of the token. None lets the request through."""
        host = caller.headers.get("host", "")
        if host not in (f"127.0.0.1:{self.port}", f"localhost:{self.port}"):
            return _refusal(400, Message("This server answers only as localhost."))
        if caller.headers.get("origin", f"http://{host}") != f"http://{host}":
            return _refusal(403, Message("Only the app's own pages may call it."))
        given = caller.query_params.get("token", "")
        if self._is_token(given) or given in self.single_use:
            self.single_use.discard(given)
            welcome = RedirectResponse("/" + caller.url.path.lstrip("/\\"), 303)
            welcome.set_cookie(self._cookie, self.token, httponly=True, samesite="lax")
            return welcome
        if self._is_token(caller.cookies.get(self._cookie, "")):
            return None
        return _refusal(401, Message("Open the link that burnish printed when it last started."))

    def _is_token(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(), self.token.encode())


def _refusal(status: int, message: Message) -> HTMLResponse:
    style = "font: 18px system-ui; margin: 20vh 1rem; text-align: center"
    page = f'<!doctype html><title>burnish</title><p style="{style}">{html.escape(str(message))}'
    return HTMLResponse(page, status)
