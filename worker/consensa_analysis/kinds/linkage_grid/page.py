"""What a grid's report says."""

from consensa_analysis.kinds.linkage_grid.gene_figures import MOST_PROFILES
from consensa_analysis.kinds.linkage_grid.views import Job, combinations, cut_columns
from consensa_analysis.kinds.linkage_grid.wording import SCORE, combination_phrase, methods
from consensa_analysis.report.page import Figures, Grid, Page, Section


def page(job: Job) -> Page:
    result, best = job.result, job.result.best
    all_columns = combinations(result)
    table = {name: all_columns[name] for name in ("metric", "linkage", "k", "score", "silhouette", "cophenetic")}
    table["score"] = [round(score, 3) for score in table["score"]]
    table["sizes"] = [", ".join(map(str, c.sizes[:4])) + (", …" if c.k > 4 else "") for c in result.combinations]
    table["best"] = ["✓" if (c.metric, c.linkage) == (best.metric, best.linkage) else "" for c in result.combinations]
    profiles = [Figures("profiles")]
    if result.k > MOST_PROFILES:
        profiles.append(Figures("cluster_means"))
    sections = [
        Section("The grid", SCORE, Figures("grid", "fitness"), Grid(table, mark=("best", "✓"))),
        Section("Score against k", Figures("scores")),
        Section("The best tree", Figures("tree"), Figures("heatmap")),
        Section("Expression profiles", *profiles),
    ]
    if result.ensembles:
        about = (
            f"All trees' cuts at k = {result.k}, combined, and scored in the best metric. CSPA and HGPA force "
            f"clusters of near-equal size. The best single tree scores {best.score or 0:.3f}."
        )
        sections.append(Section("Ensembles", about, Grid(cut_columns(result.ensembles, "method"))))
    answer = f"{combination_phrase(best)}, {result.k} clusters"
    return Page("Distance × linkage search", answer, sections, methods(job.spec, result))
