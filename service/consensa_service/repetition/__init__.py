"""Saying how to run a stored job again: as a request, as a Python script and as a command line."""

from consensa.checking import Lookup
from consensa.errors import Conflict
from consensa.jobs import Job, Repetition
from consensa.kinds import KINDS
from consensa_service.repetition.command import command_for
from consensa_service.repetition.request import shortest_request
from consensa_service.repetition.script import script_for
from consensa_service.repetition.sources import sources_of


def repetition_of(job: Job, lookup: Lookup, url: str, from_files: bool) -> Repetition:
    """`url` is the server's. The inputs are its stored datasets or, with `from_files`, the files behind them."""
    if job.kind not in KINDS:
        raise Conflict("no_result", f"Job {job.id} names no kind, so it cannot be run again.")
    request, url = shortest_request(job, lookup), url.rstrip("/")
    sources = sources_of([lookup.find_dataset(dataset.id) for dataset in job.inputs]) if from_files else {}
    return Repetition(
        request=request, python=script_for(request, sources, url), command=command_for(request, sources, url)
    )
