"""Putting the API together."""

from fastapi import FastAPI

from consensa import __version__
from consensa_service.api import (
    batches,
    callbacks,
    datasets,
    descriptor_sets,
    files,
    health,
    jobs,
    kinds,
    models,
    openapi,
    problems,
    recipes,
    results,
    sessions,
)
from consensa_service.api.access import Access
from consensa_service.api.browser_headers import BrowserHeaders
from consensa_service.api.loopback import LoopbackOnly
from consensa_service.api.threads import RequestThreads
from consensa_service.api.tracing import Tracing
from consensa_service.backend import Backend
from consensa_service.web import pages

_ROUTES = (
    datasets,
    files,
    jobs,
    kinds,
    results,
    batches,
    models,
    recipes,
    callbacks,
    descriptor_sets,
    sessions,
    health,
)


def create_app(backend: Backend, access: Access) -> FastAPI:
    app = FastAPI(
        title="Consensa",
        version=__version__,
        summary="Clustering, consensus clustering and cluster ensembles for life-science labs.",
        description="Upload a dataset, submit a job on it, then fetch the job's result, files and report.",
        docs_url=None,
        redoc_url=None,
        responses=problems.RESPONSES,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.backend, app.state.access = backend, access
    app.state.request_threads = RequestThreads()
    for routes in _ROUTES:
        app.include_router(routes.router)
    pages.install(app)
    problems.install(app)
    openapi.install(app)
    if access.keyless:
        app.add_middleware(LoopbackOnly)
    app.add_middleware(Tracing)
    app.add_middleware(BrowserHeaders)
    return app
