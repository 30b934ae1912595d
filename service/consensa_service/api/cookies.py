"""The cookie of a browser that has signed in."""

from fastapi import Request, Response

from consensa.errors import Forbidden


def token_of(request: Request) -> str | None:
    return request.cookies.get(_name(request))


def set_token(request: Request, response: Response, token: str, seconds: int) -> None:
    """Behind a proxy, only the page's Origin may show that the browser speaks HTTPS."""
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(_name(request), token, max_age=seconds, secure=secure, httponly=True, samesite="strict")


def check_sender(request: Request) -> None:
    """Refuse a change that another page may have asked for.

    SameSite lets through the pages of another port or of a sibling host. None of them can add a header, since this
    server answers no preflight.
    """
    if request.method != "GET" and "x-requested-with" not in request.headers:
        raise Forbidden("foreign_origin", "With a cookie, a request that changes anything needs `X-Requested-With`.")


def _name(request: Request) -> str:
    """Browsers share cookies among a host's ports, so two servers on one host need two names."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"consensa_session_{port}" if port.isascii() and port.isdigit() else "consensa_session"
