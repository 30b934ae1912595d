"""The summary of each cluster of molecules, which `kinds.runner_of` adds to every kind that clusters them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from consensa.results import Provenance
from consensa.schemas.clustering import ItemsResult, ItemsSpec
from consensa.schemas.compounds import chemistry_citations
from consensa_analysis.compounds import report
from consensa_analysis.compounds.activity import activities
from consensa_analysis.compounds.summary import summarise
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.report.page import Page
from consensa_analysis.report.views import Finished, View


def run(run_kind: Callable[[Any, Context], Outcome[Any]], spec: ItemsSpec[Any], context: Context) -> Outcome[Any]:
    """The activities are read first, so that a mistake in them costs no clustering."""
    molecules = context.data(spec.dataset, Molecules)
    known = activities(context, spec, molecules)
    outcome = run_kind(spec, context)
    result = outcome.result
    if isinstance(result, ItemsResult) and result.ids == molecules.ids:
        with context.stage("Describing the compounds", 1):
            result.compounds = summarise(molecules, spec, np.array(result.clusters), known)
        result.warnings += known.warnings if known else []
    result.provenance = Provenance(citations=chemistry_citations(spec.fingerprint, isinstance(result, ItemsResult)))
    return outcome


def views(job: Finished[Any, Any]) -> list[View]:
    compounds = job.result.compounds if isinstance(job.result, ItemsResult) else None
    clusters = report.cluster_views(job, compounds) if compounds else []
    return clusters + report.reading_views(job.storage, job.spec.dataset)


def page(job: Finished[Any, Any], kinds_page: Page) -> Page:
    compounds = job.result.compounds if isinstance(job.result, ItemsResult) else None
    return report.with_clusters(job, kinds_page, compounds) if compounds and compounds.clusters else kinds_page
