"""`consensa run`: upload, submit, show progress, and save what comes out."""

import csv
import io
import signal
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from consensa import Client
from consensa.errors import ConsensaError, Unauthorized, Unavailable
from consensa.jobs import Job
from consensa.results import REPORT
from consensa.spec import Result, Spec
from consensa.wording import listing
from consensa_service.commands.embedded import client_for
from consensa_service.commands.inputs import plan, saved_result
from consensa_service.commands.output import say


def main(arguments: Namespace) -> None:
    """One bad input of several does not stop the rest, but the command still fails."""
    for name in ("SIGTERM", "SIGHUP"):  # They cancel the job, as Ctrl-C does. `nohup` has the second one ignored.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    with client_for(arguments) as client:
        recipe = client.recipe(arguments.recipe) if arguments.recipe else None
        jobs = plan(client, arguments, recipe)
        failed, results = list[str](), dict[str, Result]()
        for job in jobs:
            try:
                if arguments.dry_run:
                    say(client.dry_run(job.spec(), recipe).model_dump_json(indent=1))
                    continue
                result = _run(client, job.spec(), recipe=recipe, external_id=arguments.external_id)
                _finish(result, arguments.out / job.folder, arguments.all_files)
                results[job.folder] = result
            except (ConsensaError, PermissionError) as error:
                if len(jobs) == 1 or isinstance(error, Unauthorized | Unavailable):
                    raise
                say(f"Error in {job.folder}: {error}", file=sys.stderr)
                failed.append(job.folder)
    if len(jobs) > 1 and results and arguments.kind == "assign":
        warned = sum(bool(result.warnings) for result in results.values())
        say(f"All the rows are in {_stack(arguments.out, list(results))}. Jobs with warnings: {warned:,}.")
    if failed:
        sys.exit(f"Error: {len(failed):,} of {len(jobs):,} inputs failed: {listing(failed)}.")


def _finish(result: Result, folder: Path, all_files: bool) -> None:
    say(*result.summary)
    for warning in result.warnings:
        say(f"Warning: {warning}", file=sys.stderr)
    earlier = _earlier_files(folder)
    result.save(folder, all_files=all_files)
    saved = {file.name for file in result.files if all_files or not file.on_request}
    if stale := [name for name in earlier if name not in saved]:
        say(f"Warning: {folder} still holds an earlier job's {listing(stale)}.", file=sys.stderr)
    say(f"Job {result.provenance.job}. Report: {folder / REPORT}")


def _stack(out: Path, folders: list[str]) -> Path:
    """Write the saved assignments one below another, each row with the name of its input."""
    from consensa_analysis.report.sheets import inert, marked

    text = io.StringIO()
    for place, folder in enumerate(folders):
        with (out / folder / "assignments.csv").open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
        if place == 0:
            csv.writer(text).writerow([*header, "input"])
        csv.writer(text).writerows([*row, inert(folder)] for row in rows)
    (out / "assignments.csv").write_bytes(marked(text.getvalue().encode()))
    return out / "assignments.csv"


def _run(client: Client, spec: Spec[Any], **envelope: Any) -> Result:
    """A terminal gets a bar, and a log gets a line for each stage."""
    seen = set[str]()

    def log_stage(job: Job) -> None:
        if job.stage and job.stage not in seen:
            seen.add(job.stage)
            say(f"{job.stage}...", file=sys.stderr)

    job = client.submit(spec, **envelope)
    try:
        return client.result(client.wait(job, progress=sys.stderr.isatty() or log_stage))
    except (KeyboardInterrupt, SystemExit):
        client.cancel(job)
        raise


def _earlier_files(folder: Path) -> list[str]:
    with suppress(FileNotFoundError, ValidationError):
        return [file.name for file in saved_result(folder).files if (folder / file.name).exists()]
    return []
