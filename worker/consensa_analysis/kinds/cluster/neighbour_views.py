"""The tables, figures and sections for Butina's cutoffs, the nearest neighbours and the folds."""

from functools import partial
from typing import TYPE_CHECKING

from consensa.kinds.cluster import ClusterResult
from consensa.schemas.neighbours import Cutoff, Fold, Folds, NearestNeighbours
from consensa_analysis.report.figures.style import ACCENT, INK, MUTED, ORANGE
from consensa_analysis.report.page import Figures, Grid, Section
from consensa_analysis.report.sheets import Columns, columns_of, without_empty_columns
from consensa_analysis.report.views import Plot, Sheet, View

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def item_columns(result: ClusterResult) -> Columns:
    """What these add to the assignments."""
    columns: Columns = {f"d{cutoff.max_distance!r}": cutoff.labels for cutoff in result.by_cutoff}
    return columns | ({"fold": result.folds.of_items} if result.folds else {})


def views(result: ClusterResult) -> list[View]:
    listed: list[View] = []
    if cutoffs := result.by_cutoff:
        listed += [
            Sheet("by_cutoff", "The clusters and singletons at each cutoff.", partial(_cutoff_columns, cutoffs)),
            Plot("cutoffs", "The clusters at each cutoff. The dotted one is reported.", partial(_sweep, result)),
        ]
    if histogram := result.nearest_neighbours:
        about = f"The items by the {histogram.measure} to their nearest neighbour."
        side = "left" if histogram.measure == "similarity" else "right"
        caption = f"{about} Those {side} of a cutoff have no neighbour, so they are singletons."
        listed += [
            Sheet("nearest_neighbours", about, partial(_histogram_columns, histogram)),
            Plot("neighbours", caption, partial(_histogram, result, histogram)),
        ]
    if folds := result.folds:
        listed.append(Sheet("folds", "Each fold's items, clusters and hits.", partial(_fold_columns, folds)))
    return listed


def sections(result: ClusterResult) -> list[Section]:
    listed = []
    if histogram := result.nearest_neighbours:
        sampled = f", in a random sample of {histogram.n_measured:,}" if histogram.n_measured < result.n_items else ""
        text = f"The median {histogram.measure} of an item to its nearest neighbour is {histogram.median:.3g}{sampled}."
        if result.by_cutoff:
            table = Grid(_cutoff_columns(result.by_cutoff), mark=("max_distance", result.max_distance))
            listed.append(Section("The cutoffs", text, Figures("cutoffs", "neighbours"), table))
        else:
            listed.append(Section("The cutoff", text, Figures("neighbours", across=2)))
    if result.folds:
        text = "Each item's fold is in assignments.csv. " + leakage_sentence(result.folds)
        listed.append(Section("The folds", text, Grid(_fold_columns(result.folds))))
    return listed


def leakage_sentence(folds: Folds) -> str:
    return (
        f"The median {folds.measure} to the nearest item of another fold is {folds.nearest:.3g}, "
        f"against {folds.nearest_at_random:.3g} for random folds."
    )


def _cutoff_columns(cutoffs: list[Cutoff]) -> Columns:
    return {
        "max_distance": [cutoff.max_distance for cutoff in cutoffs],
        "clusters": [cutoff.k for cutoff in cutoffs],
        **columns_of(cutoffs, "singletons", "largest"),
    }


def _histogram_columns(histogram: NearestNeighbours) -> Columns:
    measure = histogram.measure
    return {f"{measure}_from": histogram.edges[:-1], f"{measure}_to": histogram.edges[1:], "items": histogram.counts}


def _fold_columns(folds: Folds) -> Columns:
    return without_empty_columns(columns_of(folds.folds, *Fold.model_fields))


def _sweep(result: ClusterResult, figure: "Figure") -> None:
    axes, columns = figure.add_subplot(), _cutoff_columns(result.by_cutoff)
    for name, colour in (("clusters", ACCENT), ("singletons", ORANGE)):
        axes.plot(columns["max_distance"], columns[name], marker="o", color=colour, label=name.title())
    axes.axvline(result.max_distance or 0, color=MUTED, linestyle=":")
    axes.set(xlabel="Cutoff (max_distance)", ylabel="Number", ylim=(0, None))
    axes.legend()


def _histogram(result: ClusterResult, histogram: NearestNeighbours, figure: "Figure") -> None:
    axes, is_similarity = figure.add_subplot(), histogram.measure == "similarity"
    axes.stairs(histogram.counts, histogram.edges, fill=True, color=ACCENT)
    for distance in [cutoff.max_distance for cutoff in result.by_cutoff] or [result.max_distance or 0]:
        colour = INK if distance == result.max_distance else MUTED
        axes.axvline(1 - distance if is_similarity else distance, color=colour, linestyle=":")
    label = "Tanimoto similarity" if is_similarity else "Distance"
    axes.set(xlabel=f"{label} to the nearest neighbour", ylabel="Items")
    axes.locator_params(axis="y", integer=True)
