"""What a grid's report says."""

from functools import partial

from consensa.wording import counted
from consensa_analysis.kinds.linkage_grid.clusters import MEANS, PROFILES, Job, charts_of, means_figure, profile_figure
from consensa_analysis.kinds.linkage_grid.views import combinations, cut_columns
from consensa_analysis.kinds.linkage_grid.wording import CHOICES, FITNESS, SCORE, fitness_choice, how_sure, methods
from consensa_analysis.report.clusters.charts import Charts
from consensa_analysis.report.clusters.clustering import Cut
from consensa_analysis.report.clusters.sections import clusters_page, expression_chart, figures_at_each_k, tree_chart
from consensa_analysis.report.figures.profiles import MOST_PROFILES
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.phrases import first_few
from consensa_analysis.report.views import Chart


def page(job: Job) -> Page:
    result, charts = job.result, job.once(charts_of)
    sections = [
        Section("Their expression", figures_at_each_k(charts, expression_chart, partial(_profiles, job), tree_chart)),
        Section("Why this distance and linkage", CHOICES, SCORE, Figures("grid"), _ranking(job)),
        Section("Why this k", "The score of every tree, at each number of clusters.", Figures("scores")),
    ]
    if result.ensembles:
        about = (
            f"All trees' cuts at k = {result.k}, combined, and scored in the best metric. CSPA and HGPA force "
            f"clusters of near-equal size. The best single tree scores {result.best.score or 0:.3f}."
        )
        sections.append(Section("Ensembles", about, Grid(cut_columns(result.ensembles, "method"))))
    sections.append(Section("The paper's own measure", FITNESS, *fitness_choice(result), Figures("fitness")))
    answer = f"{counted(result.k, 'cluster')} of items"
    title, sure = "Distance × linkage search", partial(how_sure, job.spec, result)
    return clusters_page(charts, title, answer, lambda cut: sure(cut.k), sections, methods(job.spec, result))


def _profiles(job: Job, _: Charts, cut: Cut) -> list[Chart]:
    listed = [Chart(f"profiles_k{cut.k}", PROFILES, partial(profile_figure, job, cut.labels))]
    if cut.k > MOST_PROFILES:
        listed.append(Chart(f"cluster_means_k{cut.k}", MEANS, partial(means_figure, job, cut.labels)))
    return listed


def _ranking(job: Job) -> Grid:
    entries, best = job.result.combinations, job.result.best
    all_columns = combinations(job.result)
    table = {name: all_columns[name] for name in ("metric", "linkage", "k", "score", "silhouette", "cophenetic")}
    table["score"] = [round(score, 3) for score in table["score"]]
    table["sizes"] = [first_few(entry.sizes, 4) for entry in entries]
    table["chosen"] = [(entry.metric, entry.linkage) == (best.metric, best.linkage) for entry in entries]
    return Grid(table, mark=("chosen", True), name="combinations")
