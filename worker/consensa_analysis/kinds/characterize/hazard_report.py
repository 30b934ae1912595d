"""The table, the figures and the sections on the Cox models' hazard ratios."""

from functools import partial
from typing import TYPE_CHECKING

from consensa.kinds.characterize import Characterize, CharacterizeResult, Survival
from consensa.schemas.meaning import Cox, Hazard
from consensa_analysis.kinds.characterize.figures import height_for_rows
from consensa_analysis.report.figures.labels import labels_of
from consensa_analysis.report.figures.style import INK, MUTED, cluster_colour
from consensa_analysis.report.page import Figures, Grid, Section
from consensa_analysis.report.phrases import in_prose, p_phrase
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Finished, Plot, Sheet, View, distinct_stems

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Job = Finished[Characterize, CharacterizeResult]


def views(job: Job) -> list[View]:
    if not (models := _models(job.result)):
        return []
    listed: list[View] = [Sheet("hazard_ratios", "Each term of each Cox model.", lambda: _all_hazards(models))]
    for name, (endpoint, cox) in zip(_hazard_figures(models), models.items(), strict=True):
        caption = f"{endpoint}: hazard ratios with 95% intervals. Right of the line, the event comes sooner."
        listed.append(Plot(name, caption, partial(_draw_forest, cox), (5, height_for_rows(len(cox.hazards)))))
    return listed


def sections(job: Job) -> list[Section]:
    listed, models = [], _models(job.result)
    for name, (endpoint, cox) in zip(_hazard_figures(models), models.items(), strict=True):
        adjusted = f"Adjusted for {in_prose(cox.covariates, 50)}" if cox.covariates else "With no covariate"
        test = "cannot be tested" if cox.p_value is None else f"have {p_phrase(cox.p_value)} together"
        about = f"{adjusted}, the clusters {test}, in {cox.n_items:,} items with {cox.events:,} events."
        if any(hazard.hazard_ratio is None for hazard in cox.hazards):
            about += " A term without a ratio has no finite estimate, as when a group has no event."
        table = Grid(columns_of(cox.hazards, *Hazard.model_fields))
        listed.append(Section(f"Hazard ratios: {endpoint}", about, Figures(name), table))
    return listed


def methods(job: Job) -> list[str]:
    if not _models(job.result):
        return []
    adjusted = f", adjusted for {in_prose(job.spec.covariates, 50)}" if job.spec.covariates else ""
    return [
        f"Hazard ratios come from Cox's (1972) model with Efron's handling of ties{adjusted}, with Wald's "
        "intervals. The clusters were tested together by the likelihood ratio."
    ]


def _models(result: CharacterizeResult) -> dict[str, Cox]:
    """By the column of times, and that of events too where one time has several."""
    entries = [entry for entry in result.associations if isinstance(entry, Survival)]
    repeats = len({entry.annotation for entry in entries}) < len(entries)
    return {each.annotation + f" with {each.event_column}" * repeats: each.cox for each in entries if each.cox}


def _hazard_figures(models: dict[str, Cox]) -> list[str]:
    return [f"hazards_{stem}" for stem in distinct_stems(list(models))]


def _all_hazards(models: dict[str, Cox]) -> Columns:
    hazards = [hazard for cox in models.values() for hazard in cox.hazards]
    endpoints = [endpoint for endpoint, cox in models.items() for _ in cox.hazards]
    return {"annotation": endpoints, **columns_of(hazards, *Hazard.model_fields)}


def _draw_forest(cox: Cox, figure: "Figure") -> None:
    axes, names = figure.add_subplot(xlabel="Hazard ratio", xscale="log"), []
    axes.axvline(1, color=MUTED, linestyle=":")
    labels = labels_of([name or "" for each in cox.hazards for name in (each.term, each.level, each.reference)], 18)
    for row, hazard in enumerate(cox.hazards):
        levels = f" {labels[hazard.level]} vs {labels[hazard.reference or '']}" if hazard.level else " (per unit)"
        names.append(labels[hazard.term] + levels)
        if hazard.hazard_ratio and hazard.lower and hazard.upper:
            is_cluster = hazard.term == "cluster" and str(hazard.level).isdigit()
            colour = cluster_colour(int(str(hazard.level))) if is_cluster else INK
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
