"""The Celery side: a queue for each lane, and a consumer for each slot."""

import logging
import os
import threading
from functools import partial
from multiprocessing import parent_process
from multiprocessing.process import BaseProcess
from typing import Any, Literal

from celery import Celery, signals
from celery.worker import state

from consensa_store.database import connect
from consensa_store.scheduling import Backlog, Lane
from consensa_store.settings import Settings
from consensa_worker import broker
from consensa_worker.broker import CHORES, LONG, QUICK
from consensa_worker.chore_slot import ChoreSlot
from consensa_worker.slot import Slot
from consensa_worker.subprocesses.calls import LoadKind, LoadReaders
from consensa_worker.subprocesses.pool import Pool
from consensa_worker.wakeups import Wakeups

TASK = "consensa.drain"

Role = Literal[Lane, "chores"]
_QUEUES: dict[Role, list[str]] = {"small": [QUICK], "any": [QUICK, LONG], "chores": [CHORES]}
_LOOK_ANYWAY = 10
"""Seconds between a slot's own looks at the queue, in case its connection to the broker has died unnoticed."""

log = logging.getLogger(__name__)


def create_celery(settings: Settings) -> Celery:
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]  # They are another program's, and Celery would prefer them to our settings.
    app = Celery("consensa", broker=broker.address(settings), set_as_current=False)
    # Leases recover lost work, so messages are acknowledged early. Late acknowledgement together with remote
    # control keeps a worker from resuming after Redis restarts. Nor is Redis told of acknowledgements: one that
    # failed would count against the prefetch for ever, and leave the slot deaf.
    timeouts = {"socket_timeout": 10, "socket_connect_timeout": 5, "socket_keepalive": True, "interval_max": 2}
    app.conf.update(
        task_default_queue=QUICK,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
        worker_redirect_stdouts=False,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        broker_transport_options={"ack_emulation": False, **timeouts},
    )
    return app


def published_wakeups(settings: Settings) -> Wakeups:
    wakeups = Wakeups()
    wakeups.forward(partial(_publish, create_celery(settings)))
    return wakeups


def _publish(app: Celery, calls: Backlog) -> None:
    """Top each queue up: a message that still waits will wake a slot as well as a new one would."""
    with app.producer_or_acquire() as producer:
        connection = producer.connection
        try:
            connection.ensure_connection(max_retries=0)
            for queue, count in ((QUICK, calls.quick), (LONG, calls.long), (CHORES, calls.chores)):
                waiting = connection.default_channel.queue_declare(queue).message_count if count else 0
                for _ in range(count - waiting):
                    app.send_task(TASK, queue=queue, producer=producer, ignore_result=True)
        except Exception:
            connection.collect()
            raise


def _exit_after(parent: BaseProcess) -> None:
    parent.join()
    os._exit(1)


def run_slot(settings: Settings, role: Role) -> None:
    """A process's whole life. The solo pool suffices, since the computing happens in a subprocess."""
    if parent := parent_process():
        threading.Thread(target=_exit_after, args=[parent], daemon=True).start()

    def stopping() -> bool:
        return state.should_stop is not None or state.should_terminate is not None

    slot: Slot | ChoreSlot
    if role == "chores":
        runners = Pool(settings, [[LoadReaders()]])  # It starts with the first chore.
        slot = ChoreSlot(settings, connect(settings), runners, stopping)
    else:
        runners = Pool(settings, [[LoadKind()]])
        runners.start(1)
        wake = published_wakeups(settings).send
        slot = Slot(settings, connect(settings), runners, role, wake, stopping, grace=settings.shutdown_grace)

    def drain() -> None:
        slot.drain()

    def ready(sender: Any, **_: object) -> None:
        sender.timer.call_repeatedly(_LOOK_ANYWAY, drain)
        log.info("Ready", extra={"fields": {"queues": queues}})

    app, queues = create_celery(settings), _QUEUES[role]
    app.task(name=TASK)(drain)
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_ready.connect(ready, weak=False)
    alone = dict.fromkeys(["without_gossip", "without_mingle", "without_heartbeat", "quiet"], True)
    try:
        app.Worker(pool_cls="solo", concurrency=1, queues=queues, **alone).start()
    finally:
        runners.close()
