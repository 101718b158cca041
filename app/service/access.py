"""Who may use the service: with a token, whoever has it; without one, only this machine's own programs and page."""

import ipaddress
import secrets
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from kbgraph.common.errors import InputError

TOKEN_VARIABLE = "KBGRAPH_TOKEN"
_SHORTEST_TOKEN = 16


def is_loopback(host: str | None) -> bool:
    """Whether a host is written as a loopback address. Names are not resolved: their owners can point them anywhere."""
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def check_exposure(host: str, token: str | None) -> None:
    """Refuse to listen where others could use the service, or with a token that they could guess."""
    advice = f"Set {TOKEN_VARIABLE} to a secret, such as the output of `openssl rand -hex 16`."
    if token is None and not is_loopback(host):
        raise InputError(f"Other machines can reach {host or 'every address'}, so it needs a token. {advice}")
    if token is not None and (len(token) < _SHORTEST_TOKEN or not all("!" <= letter <= "~" for letter in token)):
        raise InputError(f"A token needs {_SHORTEST_TOKEN} or more ASCII characters, and no spaces. {advice}")


@lru_cache(maxsize=16)
def _names_loopback(header: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{header}").hostname)
    except ValueError:
        return False


def check_request(headers: Headers, token: str | None, *, public: bool) -> None:
    """Raise 401 or 403 unless the request is allowed.

    `public` marks the page, the docs and the health check. They hold no data, so any site may link to them.
    """
    if token is not None:
        # A browser never adds a bearer token by itself, so another site's page has none.
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if not (public or (scheme.lower() == "bearer" and secrets.compare_digest(given.encode(), token.encode()))):
            message = "Send this service's token, in the header `Authorization: Bearer TOKEN`."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        return
    host = headers.get("host", "")
    # A site can point its own name at 127.0.0.1, and the browser then takes this service for a part of it.
    if not _names_loopback(host):
        raise HTTPException(403, f"The Host must be localhost or 127.0.0.1. For other names, set {TOKEN_VARIABLE}.")
    own_origin = headers.get("origin", f"http://{host}") == f"http://{host}"
    if not (public or (own_origin and headers.get("sec-fetch-site", "none") in ("none", "same-origin"))):
        raise HTTPException(403, "Requests from the pages of other sites are refused.")
