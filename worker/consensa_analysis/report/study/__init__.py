"""The files and sections that views, batches, mixed columns and NMF add to the report of any clustering."""

from dataclasses import replace
from typing import Any

from consensa.schemas.clustering import ItemsResult
from consensa_analysis.report.page import Page
from consensa_analysis.report.study import batches, metagenes, mixed, omics
from consensa_analysis.report.views import Finished, View

_PARTS = (omics, batches, mixed, metagenes)
"""Each has `views`, `sections` and `methods`, which are empty for a job without it."""


def views(job: Finished[Any, Any]) -> list[View]:
    return [view for part in _PARTS for view in part.views(job)] if isinstance(job.result, ItemsResult) else []


def page(job: Finished[Any, Any], kinds_page: Page) -> Page:
    """The new sections follow the kind's first, which holds its answer."""
    if not isinstance(job.result, ItemsResult):
        return kinds_page
    added, sections = [section for part in _PARTS for section in part.sections(job, kinds_page)], kinds_page.sections
    methods = " ".join([kinds_page.methods, *filter(None, (part.methods(job) for part in _PARTS))])
    return replace(kinds_page, sections=[*sections[:1], *added, *sections[1:]], methods=methods)
