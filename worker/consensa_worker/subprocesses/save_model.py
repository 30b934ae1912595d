"""Saving a finished clustering as a model's next version, inside a subprocess."""

import numpy as np

from consensa_analysis.kinds.assign.succession import succeed
from consensa_store import datasets, jobs, models, resources, tables
from consensa_store.database import in_project, reading
from consensa_store.project_storage import ProjectStorage
from consensa_worker.subprocesses.calls import SaveModel
from consensa_worker.subprocesses.host import Host


def save_model(host: Host, call: SaveModel) -> str:
    """The new version's id. It is matched outside any lock, and again if another version got in meanwhile."""
    author, request, project = call.author, call.request, call.author.project
    storage = ProjectStorage(host.engine, project)
    while True:
        with reading(host.engine) as db:
            if id := resources.earlier(db, tables.models, project, author.once):
                return id
            last, highest = models.newest(db, project, request.name), models.highest_number(db, project, request.name)
        with np.errstate(all="ignore"):
            new = succeed(storage, request.job, request.k, last, highest)
        with in_project(host.engine, project, alone=True) as db:
            if models.newest(db, project, request.name) == last:
                jobs.get(db, project, request.job)  # Either may have been deleted meanwhile.
                datasets.get(db, project, new.dataset)
                return models.add(db, author, request, new.dataset, new.contents, new.moved)
