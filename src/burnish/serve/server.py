"""Listen on a port, and serve a model until the process is stopped."""

import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from burnish.errors import BurnishError
from burnish.frames import FilePath
from burnish.model.model import load
from burnish.serve.api import create_api
from burnish.serve.guard import is_loopback
from burnish.serve.listening import listen

LEAST_TOKEN_LENGTH = 16  # a shorter one could be guessed


def serve(
    model: FilePath,
    host: str,
    port: int,
    token: str | None,
    on_ready: Callable[[str], None],
    background: FilePath | None = None,
) -> None:
    """Serve a saved model. `on_ready` is given the address, once connections are being taken."""
    if token is None and not is_loopback(host):
        raise BurnishError(
            "On {host}, other machines could call the model, so it needs a token. Set the variable "
            "BURNISH_TOKEN to a secret, which callers then send as a bearer token.",
            host=host,
        )
    if token is not None and len(token) < LEAST_TOKEN_LENGTH:
        raise BurnishError(
            "The token must have at least {least} characters.", least=LEAST_TOKEN_LENGTH
        )
    served = load(model)
    if background is not None:
        served = served.with_background(background)
    if served.background:
        _ = served.explainer  # made now, so that no caller waits for it
    api = create_api(served, token)
    with listen(host, port) as listener:
        name = f"[{host}]" if listener.family == socket.AF_INET6 else host
        on_ready(f"http://{name}:{listener.getsockname()[1]}")
        config = uvicorn.Config(api, log_level="warning", access_log=False, ws="none")
        with suppress(KeyboardInterrupt):  # uvicorn raises it again once it has shut down
            uvicorn.Server(config).run([listener])
