"""A finished job's tables, figures and report, each made when it is asked for."""

from collections.abc import Iterable

from consensa.answers import ANSWER
from consensa.errors import NotFound
from consensa.kinds import parse_spec
from consensa.overviews import OVERVIEW
from consensa_analysis.jobs.overview import overview_of
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.kinds import runner_of
from consensa_analysis.report.answer import answer_of
from consensa_analysis.report.html.render import render_page
from consensa_analysis.report.views import Finished, Gallery, renderers


class JobFiles:
    """The files of one job that has succeeded. What one file loads is kept for the next."""

    def __init__(self, storage: Storage, job_id: str) -> None:
        self._job = Finished(job_id, parse_spec(storage.job(job_id).spec), storage.result(job_id), storage)
        self._runner = runner_of(self._job.spec.kind)
        self._views = self._runner.views(self._job)
        self._gallery = Gallery(self._job.noun)
        self._renderers = renderers(self._views, self._gallery)

    def render(self, name: str) -> Iterable[bytes]:
        """The file of this name, in pieces."""
        if name == ANSWER:
            return [answer_of(self._job, self._job.once(self._runner.page)).model_dump_json().encode()]
        if name == OVERVIEW:
            return [overview_of(self._job.result).model_dump_json().encode()]
        if name not in self._renderers:
            raise NotFound("file_not_found", f"The job has no file {name!r}; its result lists those that it has.")
        return self._renderers[name]()

    def report(self) -> bytes:
        """The report, as one page of HTML."""
        return render_page(self._job, self._job.once(self._runner.page), self._views, self._gallery).encode()
