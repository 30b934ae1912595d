"""Putting the API together."""

from fastapi import FastAPI

from consensa import __version__
from consensa_service.api import (
    batches,
    callbacks,
    datasets,
    descriptor_sets,
    health,
    jobs,
    models,
    openapi,
    problems,
    recipes,
    results,
)
from consensa_service.api.access import Access, LoopbackOnly
from consensa_service.api.requests import RequestThreads
from consensa_service.api.tracing import Tracing
from consensa_service.backend import Backend


def create_app(backend: Backend, access: Access) -> FastAPI:
    app = FastAPI(
        title="Consensa",
        version=__version__,
        summary="Clustering, consensus clustering and cluster ensembles for life-science labs.",
        description="Upload a dataset, submit a job on it, then fetch the job's result, files and report.",
        redoc_url=None,
        responses=problems.RESPONSES,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.backend, app.state.access = backend, access
    app.state.request_threads = RequestThreads()
    for routes in (datasets, jobs, results, batches, models, recipes, callbacks, descriptor_sets, health):
        app.include_router(routes.router)
    problems.install(app)
    openapi.install(app)
    if access.keyless:
        app.add_middleware(LoopbackOnly)
    app.add_middleware(Tracing)
    return app
