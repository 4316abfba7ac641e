"""Open a port for a server."""

import socket

from burnish.errors import BurnishError


def listen(host: str, port: int) -> socket.socket:
    """A socket that is already taking connections. Port 0 picks a free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise BurnishError(
            "Cannot listen on {host}, port {port}: {cause}. Choose another, or 0 for a free one.",
            host=host,
            port=port,
            cause=getattr(error, "strerror", None) or error,
        ) from error
    # Each connection inherits this. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
