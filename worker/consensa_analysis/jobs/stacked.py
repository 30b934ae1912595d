"""The same table of many jobs, one below another, as one CSV."""

import codecs
import pickle
import shutil
import tempfile
from collections.abc import Callable, Sequence
from typing import BinaryIO

from consensa.batches import BatchJob
from consensa.errors import NotFound
from consensa.kinds import parse_spec
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.kinds import runner_of
from consensa_analysis.report.sheets import Columns, csv_column, csv_line, csv_lines, marked
from consensa_analysis.report.views import Finished, Sheet


def write_stacked(jobs: Sequence[BatchJob], open_storage: Callable[[], Storage], name: str, file: BinaryIO) -> None:
    """Write the table `name` of each job that has one, with the job's id, index and external id in each row.

    One job is held in memory at a time. The header is the union of the jobs' columns, so the tables wait on disk
    until it is known.
    """
    header, count = dict[str, None](), 0
    with tempfile.TemporaryFile() as waiting, tempfile.TemporaryFile() as body:
        for job in jobs:
            if (columns := _labelled_table(job, open_storage(), name)) is not None:
                header |= dict.fromkeys(columns)
                pickle.dump(columns, waiting)
                count += 1
        if not count:
            raise NotFound("file_not_found", f"No job of the batch has succeeded with a table {name[:100]!r}.")
        waiting.seek(0)
        is_ascii = True
        for _ in range(count):
            columns = pickle.load(waiting)
            blank = [None] * len(columns["job"])
            rows = csv_lines([csv_column(columns.get(column, blank)) for column in header])
            is_ascii = is_ascii and rows.isascii()
            body.write(rows)
        file.write(marked(csv_line(header)) if is_ascii else codecs.BOM_UTF8 + csv_line(header))
        body.seek(0)
        shutil.copyfileobj(body, file)


def _labelled_table(job: BatchJob, storage: Storage, name: str) -> Columns | None:
    finished = Finished(job.id, parse_spec(storage.job(job.id).spec), storage.result(job.id), storage)
    for view in runner_of(job.kind).views(finished):
        if isinstance(view, Sheet) and view.name == name:
            columns = view.columns()
            n_rows = len(next(iter(columns.values()), []))
            labels = {"job": job.id, "index": job.index, "external_id": job.external_id}
            return columns | {label: [value] * n_rows for label, value in labels.items()}
    return None
