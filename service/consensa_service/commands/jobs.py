"""`consensa jobs`: list a project's jobs, newest first."""

from argparse import Namespace

from consensa_service.commands.arguments import JOB_FILTERS
from consensa_service.commands.embedded import client_for


def main(arguments: Namespace) -> None:
    filters = {name: getattr(arguments, f"only_{name}") for name in JOB_FILTERS}
    with client_for(arguments) as client:
        for job in client.jobs(**filters):
            labels = (job.external_id or "", job.submitted_by or "", job.n_warnings)
            print(job.id, f"{job.created_at:%Y-%m-%dT%H:%M:%SZ}", job.kind, job.state, *labels, sep="\t")
