"""Prometheus metrics. They are totals over all projects, so they need no key."""

from collections.abc import Iterator

from fastapi import FastAPI, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import Engine, QueuePool

from consensa.errors import ConsensaError, Unavailable
from consensa_service.api.threads import RequestThreads
from consensa_service.backend import Backend
from consensa_store import census
from consensa_store.database import MOST_CONNECTIONS, OUTAGES
from consensa_worker import broker


class _Stored(Collector):
    """Read from the database at each scrape, so every replica of the API reports the same."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def collect(self) -> Iterator[Metric]:
        try:
            with self._engine.connect() as db:
                gauges = census.take(db)
        except (*OUTAGES, ConsensaError):
            gauges = []
        yield GaugeMetricFamily("consensa_database_up", "Whether the database answered.", value=bool(gauges))
        for gauge in gauges:
            family = GaugeMetricFamily(f"consensa_{gauge.name}", gauge.meaning, labels=gauge.labels)
            for labels, value in gauge.values.items():
                family.add_metric(labels, value)
            yield family


class _Queues(Collector):
    """The queues outside the database: this replica's own, and the broker's."""

    def __init__(self, backend: Backend, request_threads: RequestThreads) -> None:
        self._backend, self._request_threads = backend, request_threads

    def collect(self) -> Iterator[Metric]:
        calls = GaugeMetricFamily("consensa_helper_calls", "Uploads and files.", labels=["lane", "state"])
        for lane, places in self._backend.helpers.lanes.items():
            calls.add_metric([lane, "running"], places.running)
            calls.add_metric([lane, "waiting"], places.waiting)
        yield calls
        waiting = self._request_threads.waiting
        yield GaugeMetricFamily("consensa_requests_waiting", "Behind their own project's like requests.", value=waiting)
        pool = self._backend.engine.pool
        assert isinstance(pool, QueuePool)
        yield GaugeMetricFamily(
            "consensa_database_connections", f"In use, of {MOST_CONNECTIONS}.", value=pool.checkedout()
        )
        if self._backend.settings.production:
            yield from self._broker()

    def _broker(self) -> Iterator[Metric]:
        try:
            lengths = broker.queue_lengths(self._backend.settings)
        except Unavailable:
            lengths = {}
        yield GaugeMetricFamily("consensa_broker_up", "Whether the broker answered.", value=bool(lengths))
        messages = GaugeMetricFamily("consensa_broker_messages", "Wake-up calls that wait.", labels=["queue"])
        for queue, length in lengths.items():
            messages.add_metric([queue], length)
        yield messages


def install(app: FastAPI, backend: Backend) -> None:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_Stored(backend.engine))
    registry.register(_Queues(backend, app.state.request_threads))
    requests = Histogram("consensa_http_request_seconds", "Time to answer.", ["operation", "status"], registry=registry)
    app.state.observe = lambda operation, status, seconds: requests.labels(operation, status).observe(seconds)

    @app.get("/metrics", tags=["operations"], response_class=PlainTextResponse)
    def metrics() -> Response:
        """Jobs, queues, callbacks and requests, in Prometheus's text format."""
        return Response(generate_latest(registry), media_type="text/plain; version=0.0.4")
