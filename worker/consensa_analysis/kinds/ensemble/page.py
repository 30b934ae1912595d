"""What an ensemble job's report says."""

from functools import partial

import numpy as np

from consensa.kinds.ensemble import EnsembleResult
from consensa.wording import counted
from consensa_analysis.kinds.ensemble import tables, wording
from consensa_analysis.kinds.ensemble.clusters import Job, charts_of
from consensa_analysis.kinds.ensemble.views import comparison_plot, confidence_plot, sizes_plot
from consensa_analysis.report.clusters.clustering import Cut
from consensa_analysis.report.clusters.sections import at_each_k, clusters_page, expression_section
from consensa_analysis.report.page import Block, Figures, Grid, Page, Section
from consensa_analysis.report.sheets import Columns


def page(job: Job) -> Page:
    result, charts = job.result, job.once(charts_of)
    sections = [
        *expression_section(charts),
        _comparison(job),
        Section("Confidence and sizes", at_each_k(charts.clustering, partial(_spread, job))),
    ]
    if result.classes:
        about = f"The F-measure and QPI of the consensus, for each class in {', '.join(result.class_columns)}."
        by_class = at_each_k(charts.clustering, partial(_by_class, job))
        sections.append(Section("How well each class is gathered", about, by_class))
    if len(job.spec.ks) * len(job.spec.settings) > 1:
        sections += _over_k(result, len(job.spec.ks) > 1)
    if result.tests:
        caution = (
            "CVAA minus each rival, paired over k, with the 95% interval of the mean. All values of k share one "
            "data set, so a small p shows a steady difference on these data, and says nothing of others."
        )
        sections.append(Section("Paired t-tests", caution, Grid(tables.tests(result))))
    answer, methods = f"{counted(result.n_clusters, 'cluster')} of items", wording.methods(job.spec, result)
    return clusters_page(charts, "Cluster ensemble", answer, partial(_how_sure, job), sections, methods)


def _how_sure(job: Job, cut: Cut) -> str:
    untested = "An ensemble does not test whether there are clusters at all; a consensus job does."
    return f"{wording.agreement(job.spec, job.result, cut.k)} {untested}"


def _comparison(job: Job) -> Section:
    result = job.result

    def blocks(cut: Cut) -> list[Block]:
        entries = wording.ranked_at(result, cut.k)
        hidden = ("fingerprint", "metric", "k", "shuffled_ari", "shuffled_nmi")
        columns: Columns = {name: values for name, values in tables.scores(entries).items() if name not in hidden}
        columns["name"] = [wording.label(entry) for entry in entries]
        chosen = wording.label(wording.chosen_at(job.spec, result, cut.k))
        figure = comparison_plot(result, cut.k, f"comparison_k{cut.k}")
        return [Figures(figure), Grid(_headed(columns), mark=("name", chosen), name="scores")]

    about = (
        "A member is one of the clusterings that went in, and a consensus is one way to combine them. ANMI is "
        "agreement with the members, from 0 to 1. CSPA and HGPA force clusters of near-equal size."
    )
    if result.classes:
        about += (
            " F rewards the one best cluster of each class, and so favours large clusters; QPI rewards keeping "
            "actives apart from inactives. Read both beside the clusters delivered and the shuffled scores."
        )
    return Section("The clusterings combined", about, at_each_k(job.once(charts_of).clustering, blocks))


def _spread(job: Job, cut: Cut) -> list[Block]:
    confidence = [] if np.isnan(cut.certainty).all() else [confidence_plot(cut.certainty, f"confidence_k{cut.k}")]
    return [Figures(*confidence, sizes_plot(job, cut.k, f"sizes_k{cut.k}"))]


def _by_class(job: Job, cut: Cut) -> list[Block]:
    chosen = wording.chosen_at(job.spec, job.result, cut.k)
    return [Grid(_headed(tables.classes(job.result, chosen)), name="classes")]


def _headed(columns: Columns) -> Columns:
    return {{"f": "F", "shuffled_f": "shuffled_F"}.get(name, name): values for name, values in columns.items()}


def _over_k(result: EnsembleResult, drawn: bool) -> list[Section]:
    shown = [entry for entry in result.scores if entry.role == "consensus" or entry.name.casefold() == "ward"]
    titles = {"f": "F-measure", "qpi": "QPI"} if result.classes else {"anmi": "ANMI"}
    sections = [Section("Comparing k", Figures("by_k"))] if drawn else []
    return sections + [
        Section(f"{title} in every setting", Grid(tables.over_k(shown, measure))) for measure, title in titles.items()
    ]
