"""The tables, figures and sections on hazard ratios, gene sets and reproduction in another cohort."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from consensa.kinds.characterize import Characterize, CharacterizeResult, Survival
from consensa.schemas.meaning import Cox, EnrichedSet, Hazard, Reproduction
from consensa.wording import counted
from consensa_analysis.data.gene_sets import GeneSets
from consensa_analysis.kinds.characterize.enrichment import FEWEST_GENES, GeneSetTests
from consensa_analysis.kinds.characterize.markers import MARKED, Marked
from consensa_analysis.report.figures.labels import labels_of
from consensa_analysis.report.figures.style import INK, MUTED, colours
from consensa_analysis.report.page import Figures, Grid, Section
from consensa_analysis.report.phrases import in_prose, p_phrase
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Finished, Plot, Sheet, View, distinct_stems

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Job = Finished[Characterize, CharacterizeResult]

_MOST_BARS = 24


def views(job: Job) -> list[View]:
    result, listed = job.result, list[View]()
    if groups := result.reproduction:
        caption = "Each cluster's in-group proportion in this cohort. The mark is what shuffled centroids give."
        listed += [
            Sheet("reproduction", "How each of the model's clusters reproduces here.", lambda: _reproduction(groups)),
            Plot("reproduction", caption, partial(_draw_reproduction, groups), (7, _height(len(groups)))),
        ]
    if models := _models(result):
        listed.append(Sheet("hazard_ratios", "Each term of each Cox model.", lambda: _all_hazards(models)))
    for name, (endpoint, cox) in zip(_hazard_figures(models), models.items(), strict=True):
        caption = f"{endpoint}: hazard ratios with 95% intervals. Right of the line, the event comes sooner."
        listed.append(Plot(name, caption, partial(_draw_forest, cox), (5, _height(len(cox.hazards)))))
    if result.enrichment:
        listed.append(Sheet("gene_sets", "Every gene set that holds a cluster's markers.", lambda: _all_sets(job)))
    if result.enrichment and (best := _best_sets(result.enrichment.sets)):
        caption = "The gene sets that are most over-represented among each cluster's markers."
        listed.append(Plot("gene_sets", caption, partial(_draw_sets, best), (5.5, _height(len(best)))))
    return listed


def reproduction_sections(result: CharacterizeResult) -> list[Section]:
    if not result.reproduction:
        return []
    about = (
        "The in-group proportion is the share of a cluster's items whose nearest neighbour in this cohort is in the "
        "same cluster. A cluster reproduces if that is higher than for groups of its size made by shuffled centroids. "
        "That shows that its pattern is here, and not that a gap parts it: a slice of a gradient reproduces too."
    )
    table = {name: cells for name, cells in _reproduction(result.reproduction).items() if set(cells) != {None}}
    return [Section("Do the clusters reproduce?", about, Figures("reproduction"), Grid(table))]


def hazard_sections(result: CharacterizeResult) -> list[Section]:
    sections, models = [], _models(result)
    for name, (endpoint, cox) in zip(_hazard_figures(models), models.items(), strict=True):
        adjusted = f"Adjusted for {in_prose(cox.covariates, 50)}" if cox.covariates else "With no covariate"
        test = "cannot be tested" if cox.p_value is None else f"have {p_phrase(cox.p_value)} together"
        about = f"{adjusted}, the clusters {test}, in {cox.n_items:,} items with {cox.events:,} events."
        if any(hazard.hazard_ratio is None for hazard in cox.hazards):
            about += " A term without a ratio has no finite estimate, as when a group has no event."
        table = Grid(columns_of(cox.hazards, *Hazard.model_fields))
        sections.append(Section(f"Hazard ratios: {endpoint}", about, Figures(name), table))
    return sections


def gene_set_sections(job: Job) -> list[Section]:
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
    """Sentences for the methods paragraph."""
    spec, result, sentences = job.spec, job.result, []
    if result.reproduction:
        sentences.append(
            "Each cluster's in-group proportion (Kapp and Tibshirani 2007) was computed on the model's features, "
            "z-scored within the cohort, and compared with those of groups of the same size from "
            f"{spec.permutations:,} permutations, among the features, of its centroid's difference from the nearest."
        )
    if _models(result):
        adjusted = f", adjusted for {in_prose(spec.covariates, 50)}" if spec.covariates else ""
        sentences.append(
            f"Hazard ratios come from Cox's (1972) model with Efron's handling of ties{adjusted}, with Wald's "
            "intervals. The clusters were tested together by the likelihood ratio."
        )
    if result.enrichment:
        sentences.append(
            f"Up to {spec.set_markers:,} of each cluster's higher marker genes, and as many lower ones, were tested "
            f"for over-representation in each set of {FEWEST_GENES} or more measured genes by the hypergeometric test, "
            f"among the {result.enrichment.n_genes:,} measured genes."
        )
    return sentences


def _models(result: CharacterizeResult) -> dict[str, Cox]:
    """By the column of times, and that of events too where one time has several."""
    entries = [entry for entry in result.associations if isinstance(entry, Survival)]
    repeats = len({entry.annotation for entry in entries}) < len(entries)
    return {each.annotation + f" with {each.event_column}" * repeats: each.cox for each in entries if each.cox}


def _hazard_figures(models: dict[str, Cox]) -> list[str]:
    return [f"hazards_{stem}" for stem in distinct_stems(list(models))]


def _reproduction(groups: list[Reproduction]) -> Columns:
    return columns_of(groups, *Reproduction.model_fields)


def _all_hazards(models: dict[str, Cox]) -> Columns:
    hazards = [hazard for cox in models.values() for hazard in cox.hazards]
    endpoints = [endpoint for endpoint, cox in models.items() for _ in cox.hazards]
    return {"annotation": endpoints, **columns_of(hazards, *Hazard.model_fields)}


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


def _height(rows: int) -> float:
    return min(1.1 + 0.27 * rows, 20)


def _draw_reproduction(groups: list[Reproduction], figure: "Figure") -> None:
    axes, rows = figure.add_subplot(xlabel="In-group proportion", xlim=(0, 1.2)), np.arange(len(groups))
    proportions = [group.in_group_proportion or 0 for group in groups]
    axes.barh(rows, proportions, 0.7, color=colours(np.array([group.cluster or 0 for group in groups])))
    axes.scatter(np.array([group.by_chance for group in groups], float), rows, 120, INK, marker="|", zorder=3)
    for row, group in enumerate(groups):
        axes.text(1.02, row, "not tested" if group.p_value is None else p_phrase(group.p_value), va="center")
    names = [f"Cluster {group.cluster}" if group.cluster else f"Group {group.path}" for group in groups]
    axes.set_yticks(rows, [f"{name} (n = {group.size:,})" for name, group in zip(names, groups, strict=True)])
    axes.set(xticks=np.linspace(0, 1, 6), ylim=(len(groups) - 0.4, -0.6))


def _draw_forest(cox: Cox, figure: "Figure") -> None:
    axes, names = figure.add_subplot(xlabel="Hazard ratio", xscale="log"), []
    axes.axvline(1, color=MUTED, linestyle=":")
    labels = labels_of([name or "" for each in cox.hazards for name in (each.term, each.level, each.reference)], 18)
    for row, hazard in enumerate(cox.hazards):
        levels = f" {labels[hazard.level]} vs {labels[hazard.reference or '']}" if hazard.level else " (per unit)"
        names.append(labels[hazard.term] + levels)
        if hazard.hazard_ratio and hazard.lower and hazard.upper:
            is_cluster = hazard.term == "cluster" and str(hazard.level).isdigit()
            colour = colours(np.array([int(str(hazard.level))]))[0] if is_cluster else INK
            axes.plot([hazard.lower, hazard.upper], [row, row], color=colour)
            axes.plot(hazard.hazard_ratio, row, "s", color=colour)
        else:
            axes.annotate("no finite estimate", (1, row), (5, 0), textcoords="offset points", va="center", color=MUTED)
    low, high = axes.get_xlim()
    axes.set(xlim=(min(low, 0.45), max(high, 2.2)), ylim=(len(names) - 0.4, -0.6))
    axes.set_yticks(range(len(names)), names)
    low, high = axes.get_xlim()
    steps = (1, 2, 5) if high / low < 2000 else (1,)
    ticks = [tick for power in range(-6, 7) for step in steps if low <= (tick := step * 10.0**power) <= high]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.minorticks_off()


def _draw_sets(entries: list[EnrichedSet], figure: "Figure") -> None:
    axes, rows = figure.add_subplot(xlabel="−log10 FDR"), np.arange(len(entries))
    labels = labels_of([entry.gene_set for entry in entries], 40)
    strengths = -np.log10([max(entry.fdr, 1e-300) for entry in entries])
    bars = axes.barh(rows, strengths, 0.7, color=colours(np.array([entry.cluster for entry in entries])))
    for bar, entry in zip(bars, entries, strict=True):
        bar.set_alpha(1 if entry.direction == "higher" else 0.45)
    axes.bar_label(bars, [f"{entry.direction} in cluster {entry.cluster}" for entry in entries], padding=4, fontsize=8)
    axes.set_yticks(rows, [labels[entry.gene_set] for entry in entries], fontsize=8)
    axes.set(xlim=(0, 1.4 * max(strengths.max(), 1)), ylim=(len(entries) - 0.4, -0.6))
