"""The socket, and the HTTP server on it."""

import os
import socket

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from kbgraph.common.errors import InputError

_MOST_HEADER_BYTES = 1 << 16


class _Protocol(HttpToolsProtocol):
    """Limits the size of headers. Uvicorn's httptools parser would buffer any amount before the token is checked."""

    _header_bytes = 0

    def data_received(self, data: bytes | memoryview) -> None:
        self._header_bytes += len(data)
        super().data_received(bytes(data))
        if self._header_bytes > _MOST_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The address and headers are over the limit of {_MOST_HEADER_BYTES:,} bytes.")

    def on_headers_complete(self) -> None:
        self._header_bytes = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)


def reserve(host: str, port: int) -> socket.socket:
    """Bind a socket without listening yet. A port in use is reported before the slow start, and no client waits."""
    listener = None
    try:
        family, kind, protocol, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        listener = socket.socket(family, kind, protocol)
        if os.name == "posix":  # On Windows this would share the port with its present user.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        if listener:
            listener.close()
        cause = getattr(error, "strerror", "not a host name")
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port.") from None
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def http_server(application: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        application,
        http=_Protocol,
        # An address can hold a concept's id, which tells what someone asked about.
        access_log=False,
        log_config=None,
        log_level="error",
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=10,
    )
    return uvicorn.Server(config)
