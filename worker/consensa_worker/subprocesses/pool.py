"""Warm subprocesses for numerical work, and the supervision of a call to one.

Native code can hold the GIL or crash, so it runs in no server's own process. The subprocesses are started by exec,
since thread pools do not survive a fork.
"""

import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Any, cast

import psutil

from consensa.errors import ConsensaError, InvalidInput, Unavailable
from consensa_store.settings import Settings
from consensa_worker import logs
from consensa_worker.subprocesses.calls import Call, Progress, Reply
from consensa_worker.subprocesses.pipe import Began, Exempt, read_messages, write_message

Pulse = Callable[[Progress], None]

_PULSE = 0.2
_STARTING = 600
"""Seconds that a subprocess may take to start, which do not count towards the time limit."""
_INTERPRETER_BYTES = 512 * 2**20
"""What an idle subprocess may hold, on top of the memory limit."""


class Crashed(ConsensaError):
    """The subprocess died without an answer."""


class Overran(Exception):
    """A call that was taken for small has used up its budget of processor time."""


def server_stopping() -> Unavailable:
    return Unavailable("stopping", "The server is stopping. Try again shortly.")


class _Meter:
    """The wall time, processor time and memory of one call, from when the subprocess began it."""

    def __init__(self) -> None:
        self.process: psutil.Process | None = None
        self.began = time.monotonic() + _STARTING
        self._exemptions, self._counted, self._last_reading = 0, 0.0, 0.0

    def begin(self, pid: int) -> None:
        self.began = time.monotonic()
        with suppress(psutil.Error):
            self.process = psutil.Process(pid)
            self._last_reading = sum(self.process.cpu_times()[:2])

    def exempt(self, begins: bool) -> None:
        self.cpu_seconds()
        self._exemptions += 1 if begins else -1

    def cpu_seconds(self) -> float:
        with suppress(psutil.Error):
            reading = sum(self.process.cpu_times()[:2]) if self.process else 0
            if not self._exemptions:
                self._counted += reading - self._last_reading
            self._last_reading = reading
        return self._counted

    def resident_bytes(self) -> int:
        with suppress(psutil.Error):
            return self.process.memory_info().rss if self.process else 0
        return 0


class Subprocess:
    """One call at a time. It starts on first use, and again after it has been killed.

    While nothing is asked of it, it goes through its `warm_ups`.
    """

    def __init__(self, settings: Settings, warm_ups: Sequence[Call[None]]) -> None:
        self._settings, self._warm_ups = settings, warm_ups
        self._child: subprocess.Popen[bytes] | None = None
        self._replies: SimpleQueue[Any] = SimpleQueue()
        self._meter, self._closed, self._starting = _Meter(), False, threading.Lock()

    @property
    def running(self) -> bool:
        child = self._child
        return child is not None and child.poll() is None

    def start(self) -> None:
        """Nothing happens if it is running, or has been closed."""
        with self._starting:
            if self.running or self._closed:
                return
            self.kill()
            self._child = child = self._launch()
            replies: SimpleQueue[Any] = SimpleQueue()
            self._replies = replies

            def listen() -> None:
                assert child.stdout
                read_messages(child.stdout, replies)
                replies.put(Crashed("crashed", "The computation stopped unexpectedly."))

            threading.Thread(target=listen, daemon=True).start()
            self._send((self._settings, list(self._warm_ups)))

    def call(self, call: Call[Reply], pulse: Pulse = lambda _: None, budget: float = math.inf) -> Reply:
        """Return the call's answer, or raise its `ConsensaError`, or `Overran` after `budget` processor seconds.

        `pulse` is called five times a second. If it raises, or a limit is passed, the process is killed.
        """
        self.start()
        self._send((call, logs.context.get()))
        try:
            reply = self._await(pulse, budget)
        except BaseException:
            self.kill()
            raise
        # What the allocator has kept from this call must not count against the next one.
        bloated = self._meter.resident_bytes() > _INTERPRETER_BYTES + self._settings.memory_limit / 4
        if isinstance(reply, Crashed) or bloated:
            self.kill()
        if isinstance(reply, Crashed) and self._closed:
            raise server_stopping()
        if isinstance(reply, ConsensaError):
            raise reply
        return cast(Reply, reply)

    def kill(self) -> None:
        child, self._child = self._child, None
        if child is not None and child.stdin:
            with suppress(psutil.Error):
                if self._meter.process:
                    self._meter.process.kill()
            child.kill()
            child.wait()
            with suppress(OSError):
                child.stdin.close()

    def close(self) -> None:
        with self._starting:
            self._closed = True
            self.kill()

    def _launch(self) -> subprocess.Popen[bytes]:
        # The engine spreads work over threads itself; one BLAS thread also keeps sums in one order.
        single = dict.fromkeys(["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1")
        threads = dict.fromkeys(["OMP_NUM_THREADS", "POLARS_MAX_THREADS"], str(self._settings.job_threads))
        role = [type(call).__name__ for call in self._warm_ups]  # It tells the subprocesses apart in `ps`.
        with _stop_signals_blocked():
            return subprocess.Popen(
                [sys.executable, "-P", "-m", "consensa_worker.subprocesses.main", *role],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | single | threads,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # Windows's way to ignore Ctrl-C.
            )

    def _send(self, message: object) -> None:
        child = self._child
        if child and child.stdin:
            with suppress(OSError, ValueError):  # It has died or was closed, which its replies will show.
                write_message(child.stdin, message)

    def _await(self, pulse: Pulse, budget: float) -> Any:
        progress, due, self._meter = Progress(), time.monotonic() + _PULSE, _Meter()
        while True:
            with suppress(Empty):
                match reply := self._replies.get(timeout=max(due - time.monotonic(), 0)):
                    case Began():
                        self._meter.begin(reply.pid)
                    case Exempt():
                        self._meter.exempt(reply.begins)
                    case Progress():
                        progress = reply
                    case _:
                        return reply
            if time.monotonic() >= due or progress.new_tasks:
                self._check_limits(budget)
                pulse(progress)
                progress, due = replace(progress, new_tasks=0), time.monotonic() + _PULSE

    def _check_limits(self, budget: float) -> None:
        seconds, memory = self._settings.time_limit, self._settings.memory_limit
        if self._closed:
            raise server_stopping()
        if time.monotonic() - self._meter.began > seconds:
            raise InvalidInput("time_limit", f"The work passed the time limit of {seconds:g} s (CONSENSA_TIME_LIMIT).")
        if self._meter.resident_bytes() > memory + _INTERPRETER_BYTES:
            raise InvalidInput(
                "memory_limit", f"The work passed the memory limit of {memory / 1e9:,.2f} GB (CONSENSA_MEMORY_LIMIT)."
            )
        if self._replies.empty() and self._meter.cpu_seconds() > budget:
            raise Overran


@contextmanager
def _stop_signals_blocked() -> Iterator[None]:
    """A process that starts meanwhile is deaf to them for life, and ends when its parent closes the pipe.

    systemd and Slurm signal every process. Only the parent may react, or else its job would seem to have crashed.
    """
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM, signal.SIGINT, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class Pool:
    """A subprocess for each list of warm-ups. The one used last is lent first, since it is the warmest."""

    def __init__(self, settings: Settings, warm_ups: Iterable[Sequence[Call[None]]]) -> None:
        self._all = [Subprocess(settings, calls) for calls in warm_ups]
        self.size = len(self._all)
        self._idle, self._returned = list(self._all), threading.Condition()

    def start(self, count: int) -> None:
        """Start the idle subprocesses that will be lent next, ahead of their use."""
        with self._returned:
            next_in_line = self._idle[:count]
        for process in next_in_line:
            process.start()

    @contextmanager
    def borrow(self) -> Iterator[Subprocess]:
        """One that is killed while it is lent is started again, and goes to the back."""
        with self._returned:
            self._returned.wait_for(lambda: self._idle)
            process = self._idle.pop(0)
        try:
            yield process
        finally:
            with self._returned:
                started = sum(other.running for other in self._idle)
                self._idle.insert(0 if process.running else started, process)
                self._returned.notify()
            process.start()

    def call(self, call: Call[Reply], pulse: Pulse = lambda _: None, budget: float = math.inf) -> Reply:
        with self.borrow() as process:
            return process.call(call, pulse, budget)

    def close(self) -> None:
        for process in self._all:
            process.close()
