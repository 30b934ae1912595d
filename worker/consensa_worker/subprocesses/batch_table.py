"""Writing one table of all the jobs of a batch, inside a subprocess."""

from consensa_analysis.jobs.stacked import write_stacked
from consensa_store import batches
from consensa_store.database import reading
from consensa_store.project_storage import ProjectStorage
from consensa_worker.subprocesses.calls import WriteBatchTable
from consensa_worker.subprocesses.host import Host


def write_batch_table(host: Host, call: WriteBatchTable) -> None:
    """The table is not stored, since it would outlive the deletion of one of its jobs."""
    with reading(host.engine) as db:
        succeeded = [job for job in batches.get(db, call.project, call.batch).jobs if job.state == "succeeded"]
    with call.path.open("wb") as file:
        write_stacked(succeeded, lambda: ProjectStorage(host.engine, call.project), call.name, file)
