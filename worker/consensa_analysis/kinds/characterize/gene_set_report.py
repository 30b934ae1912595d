"""The table, the figure and the section on the gene sets among the clusters' markers."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from consensa.kinds.characterize import Characterize, CharacterizeResult
from consensa.schemas.meaning import EnrichedSet
from consensa.wording import counted
from consensa_analysis.data.gene_sets import GeneSets
from consensa_analysis.kinds.characterize.enrichment import FEWEST_GENES, GeneSetTests
from consensa_analysis.kinds.characterize.figures import height_for_rows
from consensa_analysis.kinds.characterize.markers import MARKED, Marked
from consensa_analysis.report.figures.labels import labels_of
from consensa_analysis.report.figures.style import cluster_colour
from consensa_analysis.report.page import Figures, Grid, Section
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Finished, Plot, Sheet, View

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Job = Finished[Characterize, CharacterizeResult]


_MOST_BARS = 24


def views(job: Job) -> list[View]:
    if not job.result.enrichment:
        return []
    listed: list[View] = [Sheet("gene_sets", "Every gene set that holds a cluster's markers.", lambda: _all_sets(job))]
    if best := _best_sets(job.result.enrichment.sets):
        caption = "The gene sets that are most over-represented among each cluster's markers."
        listed.append(Plot("gene_sets", caption, partial(_draw_sets, best), (5.5, height_for_rows(len(best)))))
    return listed


def sections(job: Job) -> list[Section]:
    if not (enrichment := job.result.enrichment):
        return []
    about = (
        f"{counted(enrichment.n_sets, 'set was', 'sets were')} tested, naming {enrichment.n_genes_in_sets:,} of the "
        f"{enrichment.n_genes:,} measured genes."
    )
    if not enrichment.sets:
        return [Section("Gene sets", f"{about} None is over-represented at an FDR of {job.spec.fdr:g}.")]
    names = "cluster", "direction", "gene_set", "set_size", "overlap", "expected", "fdr"
    genes = [", ".join(entry.genes[:5]) for entry in enrichment.sets]
    table = Grid(columns_of(enrichment.sets, *names) | {"strongest_genes": genes}, most=30, filter_by="cluster")
    return [Section("Gene sets", about, Figures("gene_sets"), table)]


def methods(job: Job) -> list[str]:
    if not (enrichment := job.result.enrichment):
        return []
    return [
        f"Up to {job.spec.set_markers:,} of each cluster's higher marker genes, and as many lower ones, were tested "
        f"for over-representation in each set of {FEWEST_GENES} or more measured genes by the hypergeometric test, "
        f"among the {enrichment.n_genes:,} measured genes."
    ]


def _all_sets(job: Job) -> Columns:
    sets, clusters = job.storage.data(str(job.spec.gene_sets), GeneSets), [each.cluster for each in job.result.clusters]
    entries = GeneSetTests(job.spec, sets, job.artifact(MARKED, Marked), clusters).entries()
    return columns_of(entries, *EnrichedSet.model_fields) | {"genes": ["; ".join(entry.genes) for entry in entries]}


def _best_sets(entries: list[EnrichedSet]) -> list[EnrichedSet]:
    """As many for each cluster and direction as leave the figure readable."""
    lists: dict[tuple[int, str], list[EnrichedSet]] = {}
    for entry in entries:
        lists.setdefault((entry.cluster, entry.direction), []).append(entry)
    each = min(5, max(1, _MOST_BARS // max(len(lists), 1)))
    return [entry for best in lists.values() for entry in best[:each]][:_MOST_BARS]


def _draw_sets(entries: list[EnrichedSet], figure: "Figure") -> None:
    axes, rows = figure.add_subplot(xlabel="−log10 FDR"), np.arange(len(entries))
    labels = labels_of([entry.gene_set for entry in entries], 40)
    strengths = -np.log10([max(entry.fdr, 1e-300) for entry in entries])
    bars = axes.barh(rows, strengths, 0.7, color=[cluster_colour(entry.cluster) for entry in entries])
    for bar, entry in zip(bars, entries, strict=True):
        bar.set_alpha(1 if entry.direction == "higher" else 0.45)
    axes.bar_label(bars, [f"{entry.direction} in cluster {entry.cluster}" for entry in entries], padding=4, fontsize=8)
    axes.set_yticks(rows, [labels[entry.gene_set] for entry in entries], fontsize=8)
    axes.set(xlim=(0, 1.4 * max(strengths.max(), 1)), ylim=(len(entries) - 0.4, -0.6))
