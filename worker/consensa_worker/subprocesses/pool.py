"""Warm subprocesses for numerical work, and the supervision of a call to one.

Native code can hold the GIL or crash, so it runs in no server's own process. The subprocesses are started by exec,
since thread pools do not survive a fork. Messages are pickles on a private pipe.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from queue import Empty, LifoQueue, SimpleQueue
from typing import IO, Any, cast

import psutil

from consensa.errors import ConsensaError, InvalidInput
from consensa_store.settings import Settings
from consensa_worker import logs
from consensa_worker.subprocesses.calls import Answer, Call, Progress

_PULSE = 0.2
_STARTING = 600
"""Seconds that a subprocess may take to start, which do not count towards the time limit."""
_INTERPRETER_BYTES = 512 * 2**20
"""What an idle subprocess may hold, on top of the memory limit."""


class Crashed(ConsensaError):
    """The subprocess died without an answer."""


def read_messages(pipe: IO[bytes], messages: SimpleQueue[Any]) -> None:
    """Queue what arrives, until the other end goes away."""
    with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(pipe))


def write_message(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


class Subprocess:
    """One call at a time. It starts on first use, and again after it has been killed.

    While nothing is asked of it, it goes through its `warm_ups`.
    """

    def __init__(self, settings: Settings, warm_ups: Sequence[Call[None]]) -> None:
        self._settings, self._warm_ups = settings, warm_ups
        self._child: subprocess.Popen[bytes] | None = None
        self._replies: SimpleQueue[Any] = SimpleQueue()

    def start(self) -> None:
        """Nothing happens if it is running."""
        if self._child is not None and self._child.poll() is None:
            return
        self.kill()
        # The engine spreads work over threads itself; one BLAS thread also keeps sums in one order.
        single = dict.fromkeys(["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1")
        threads = dict.fromkeys(["OMP_NUM_THREADS", "POLARS_MAX_THREADS"], str(self._settings.job_threads))
        role = [type(call).__name__ for call in self._warm_ups]  # It tells the subprocesses apart in `ps`.
        self._child = child = subprocess.Popen(
            [sys.executable, "-P", "-m", "consensa_worker.subprocesses.main", *role],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | single | threads,
            start_new_session=True,
        )
        replies: SimpleQueue[Any] = SimpleQueue()
        self._replies = replies

        def listen() -> None:
            assert child.stdout
            read_messages(child.stdout, replies)
            replies.put(Crashed("crashed", "The computation stopped unexpectedly."))

        threading.Thread(target=listen, daemon=True).start()
        self._send((self._settings, list(self._warm_ups)))

    def call(self, call: Call[Answer], pulse: Callable[[Progress], None] = lambda _: None) -> Answer:
        """Return the call's answer, or raise its `ConsensaError`.

        `pulse` is called five times a second. If it raises, or a limit is passed, the process is killed.
        """
        self.start()
        self._send((call, logs.context.get()))
        try:
            reply = self._await(pulse)
        except BaseException:
            self.kill()
            raise
        # What the allocator has kept from this call must not count against the next one.
        if isinstance(reply, Crashed) or self._resident() > _INTERPRETER_BYTES + self._settings.memory_limit / 4:
            self.kill()
        if isinstance(reply, ConsensaError):
            raise reply
        return cast(Answer, reply)

    def kill(self) -> None:
        child, self._child = self._child, None
        if child is not None and child.stdin:
            child.kill()
            child.wait()
            with suppress(OSError):
                child.stdin.close()

    def _send(self, message: object) -> None:
        assert self._child
        assert self._child.stdin
        with suppress(BrokenPipeError):
            write_message(self._child.stdin, message)

    def _await(self, pulse: Callable[[Progress], None]) -> Any:
        progress, started, due = Progress(), time.monotonic() + _STARTING, time.monotonic() + _PULSE
        while True:
            with suppress(Empty):
                reply = self._replies.get(timeout=max(due - time.monotonic(), 0))
                if not isinstance(reply, Progress):
                    return reply
                progress, started = reply, min(started, time.monotonic())
            if time.monotonic() >= due or progress.new_tasks:
                self._check_limits(time.monotonic() - started)
                pulse(progress)
                progress, due = replace(progress, new_tasks=0), time.monotonic() + _PULSE

    def _check_limits(self, elapsed: float) -> None:
        seconds, memory = self._settings.time_limit, self._settings.memory_limit
        if elapsed > seconds:
            raise InvalidInput("time_limit", f"The work passed the time limit of {seconds:g} s (CONSENSA_TIME_LIMIT).")
        if self._resident() > memory + _INTERPRETER_BYTES:
            raise InvalidInput(
                "memory_limit", f"The work passed the memory limit of {memory / 1e9:,.2f} GB (CONSENSA_MEMORY_LIMIT)."
            )

    def _resident(self) -> int:
        with suppress(psutil.Error):
            return psutil.Process(self._child.pid).memory_info().rss if self._child else 0
        return 0


class Pool:
    """A subprocess for each list of warm-ups. The one used last is lent first, since it is the warmest."""

    def __init__(self, settings: Settings, warm_ups: Iterable[Sequence[Call[None]]]) -> None:
        self._all = [Subprocess(settings, calls) for calls in warm_ups]
        self.size = len(self._all)
        self._idle: LifoQueue[Subprocess] = LifoQueue()
        for process in reversed(self._all):
            self._idle.put(process)

    def start(self, count: int) -> None:
        """Start the subprocesses that are lent first, ahead of their use."""
        for process in self._all[:count]:
            process.start()

    @contextmanager
    def borrow(self) -> Iterator[Subprocess]:
        process = self._idle.get()
        try:
            yield process
        finally:
            self._idle.put(process)

    def call(self, call: Call[Answer]) -> Answer:
        with self.borrow() as process:
            return process.call(call)

    def close(self) -> None:
        for process in self._all:
            process.kill()
