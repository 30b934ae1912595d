"""Requests that survive a restart of the server. Each is safe to repeat: a POST carries an idempotency key."""

import os
import random
import re
import secrets
import ssl
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO, TypeVar

import certifi
import httpx
import truststore

from consensa.errors import ConsensaError, Problem, Unauthorized, Unavailable

T = TypeVar("T")

_PASSING = {502, 503, 504}
"""The statuses after which a request is repeated."""
_FIRST_CONTACT = 2.0
"""Seconds of retries at most for a server that has never answered, since its address may be wrong."""


@dataclass(frozen=True)
class _Pieces:
    """A file from its start, each time that it is sent, in larger pieces than httpx would read."""

    file: BinaryIO

    def __iter__(self) -> Iterator[bytes]:
        self.file.seek(0)
        return iter(partial(self.file.read, 2**20), b"")


class Transport:
    def __init__(self, url: str, api_key: str, retry_for: float) -> None:
        if not re.fullmatch(r"[ -~]*", api_key):  # httpx would refuse it too, but quote it in its message.
            raise Unauthorized("key_invalid", "The API key holds a line break or another character that no key has.")
        address = httpx.URL(url)
        local = address.scheme == "http" and address.host in ("127.0.0.1", "localhost", "::1")
        self._retry_for, self._answered = retry_for, False
        self._connect = partial(
            httpx.Client,
            base_url=address,
            headers={"Authorization": f"Bearer {api_key}"} if api_key else {},
            timeout=httpx.Timeout(3600, connect=10),
            trust_env=not local,  # No proxy can reach this machine's loopback.
            verify=not local and _trusted_certificates(),  # Loading the certificates takes longer than a small job.
        )
        self._http = self._connect()

    def close(self) -> None:
        self._http.close()

    def request(
        self,
        method: str,
        path: str,
        *,
        key: str | None = None,
        wait: int = 0,
        file: BinaryIO | None = None,
        **arguments: Any,
    ) -> bytes:
        """The answer's body. A `file` is streamed as the request's."""
        headers = {}
        if file:
            headers["Content-Length"], arguments["content"] = str(file.seek(0, os.SEEK_END)), _Pieces(file)
        if wait:  # Such an answer is due at a known time, so a silent server is soon noticed.
            headers["Prefer"] = f"wait={wait}"
            arguments["timeout"] = httpx.Timeout(wait + 120, connect=10)
        if method == "POST":
            headers["Idempotency-Key"] = key or secrets.token_hex(16)
        return self._exchange(method, path, httpx.Response.read, headers=headers, **arguments)

    def download(self, path: str, file: BinaryIO) -> None:
        def save(response: httpx.Response) -> None:
            file.seek(0)
            file.truncate()
            file.writelines(response.iter_bytes())

        self._exchange("GET", path, save)

    def _exchange(self, method: str, path: str, consume: Callable[[httpx.Response], T], **arguments: Any) -> T:
        if self._http.is_closed:  # A result may ask for its files after its client's block has ended.
            self._http = self._connect()
        failing_since, pause = None, 0.1
        while True:
            try:
                with self._http.stream(method, path, **arguments) as response:
                    self._answered = True
                    if response.is_success:
                        return consume(response)
                    error = _error_of(response)
                if response.status_code not in _PASSING or error.code == "schema_outdated":
                    raise error
            except httpx.TransportError as cause:
                without_password = self._http.base_url.copy_with(userinfo=b"")
                error = Unavailable("unreachable", f"No answer from {without_password}: {cause}")
                error.__cause__ = cause
            failing_since = failing_since or time.monotonic()
            patience = self._retry_for if self._answered else min(self._retry_for, _FIRST_CONTACT)
            if time.monotonic() + pause - failing_since > patience:
                raise error
            time.sleep(pause * random.uniform(0.5, 1))
            pause = min(2 * pause, 5)


def _trusted_certificates() -> ssl.SSLContext:
    """The system's, where an institute keeps its own authority, and certifi's. OpenSSL's variables replace both."""
    if os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR"):
        return httpx.create_ssl_context()
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(certifi.where())
    return context


def _error_of(response: httpx.Response) -> ConsensaError:
    if response.headers.get("content-type") == "application/problem+json":
        return ConsensaError.of(Problem.model_validate_json(response.read()))
    status, detail = response.status_code, f"The server answered {response.status_code}."
    return ConsensaError.of(
        Problem(title="", status=503 if status in _PASSING else status, code="unexpected_response", detail=detail)
    )
