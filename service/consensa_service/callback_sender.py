"""Sending callbacks: signed, to allowed hosts alone, through no proxy and following no redirect.

Each receiver has its own few senders, which are coroutines. So one that hangs delays only itself.
"""

import asyncio
import logging
import ssl
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import TypeVar

import httpx
from sqlalchemy import Engine
from standardwebhooks import Webhook

from consensa import __version__
from consensa.errors import InvalidInput
from consensa_service.upkeep import logging_failures
from consensa_store import callbacks
from consensa_store.callbacks import Attempt, Failure, Receiver
from consensa_store.settings import Settings

T = TypeVar("T")

DEADLINE = 10
"""Seconds for a whole attempt, from looking up the host to the end of the answer's headers."""
_POLL = 0.25
_SENDERS_PER_RECEIVER, _SENDERS_PER_PROJECT = 4, 64

log = logging.getLogger(__name__)


class CallbackSender:
    def __init__(self, settings: Settings, engine: Engine) -> None:
        self._settings, self._engine = settings, engine
        self._senders: dict[asyncio.Task[None], Receiver] = {}
        self._database_threads = ThreadPoolExecutor(2)
        self._http = httpx.AsyncClient(
            timeout=None,
            limits=httpx.Limits(max_connections=None),
            trust_env=False,
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            follow_redirects=False,
            verify=ssl.create_default_context(),
            headers={"User-Agent": f"Consensa/{__version__}", "Content-Type": "application/json"},
        )

    def start(self, stop: threading.Event) -> None:
        threading.Thread(target=lambda: asyncio.run(self._run(stop)), daemon=True).start()

    async def _run(self, stop: threading.Event) -> None:
        # Host names are looked up on these threads, and a look-up can hang too.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(4 * _SENDERS_PER_PROJECT))
        while not stop.is_set():
            with logging_failures():
                for receiver in await self._in_database(partial(callbacks.receivers_due, self._engine)):
                    self._add_sender(receiver)
            await asyncio.sleep(_POLL)

    def _add_sender(self, receiver: Receiver) -> None:
        busy = Counter(self._senders.values())
        of_project = sum(count for other, count in busy.items() if other.project == receiver.project)
        if busy[receiver] < _SENDERS_PER_RECEIVER and of_project < _SENDERS_PER_PROJECT:
            sender = asyncio.create_task(self._send_all(receiver))
            self._senders[sender] = receiver
            sender.add_done_callback(self._senders.pop)

    async def _send_all(self, receiver: Receiver) -> None:
        """Until nothing is due. After a slow failure it makes room for the project's other receivers."""
        take = partial(callbacks.take, self._engine, receiver, 2 * DEADLINE + self._settings.lease)
        with logging_failures():
            while attempt := await self._in_database(take):
                secret = await self._in_database(partial(callbacks.signing_secret, self._engine, attempt.project))
                began, failure = time.monotonic(), await self._post(attempt, secret)
                await self._in_database(partial(callbacks.settle, self._engine, attempt, failure))
                fields = {"callback_id": attempt.id, "attempt": attempt.number, "error": failure and failure.error}
                log.info("Callback failed" if failure else "Callback delivered", extra={"fields": fields})
                if failure and time.monotonic() - began > 1:
                    return
                if failure:
                    await asyncio.sleep(0.1)  # A receiver that refuses at once must not keep the database busy.

    async def _post(self, attempt: Attempt, secret: str) -> Failure | None:
        """The answer's body is never read."""
        now = datetime.now(UTC)
        headers = {
            "webhook-id": attempt.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(secret).sign(attempt.id, now, attempt.body),
        }
        try:
            # The list may have changed since the job was accepted.
            callbacks.check_url(attempt.url, self._settings.callback_hosts)
            request = self._http.stream("POST", attempt.url, content=attempt.body.encode(), headers=headers)
            async with asyncio.timeout(DEADLINE), request as answer:
                if answer.is_success:
                    return None
                pause = _seconds_asked(answer.headers.get("retry-after", ""))
                return Failure(f"The receiver answered {answer.status_code}.", pause, gone=answer.status_code == 410)
        except InvalidInput as error:
            return Failure(error.detail)
        except TimeoutError:
            return Failure(f"No answer within {DEADLINE} s.")
        except (httpx.HTTPError, OSError) as error:
            return Failure(f"No answer: {type(error).__name__}.")

    async def _in_database(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._database_threads, work)


def _seconds_asked(retry_after: str) -> float:
    """The header holds seconds or a date. Anything else asks for no pause."""
    if retry_after.isascii() and retry_after.isdigit():
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(retry_after)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time()
    return 0
