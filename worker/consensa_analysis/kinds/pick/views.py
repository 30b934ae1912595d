"""A pick job's tables and figures."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from consensa.kinds.pick import Pick, PickResult
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.preparation.items import described
from consensa_analysis.report.figures.style import ACCENT, INK, MUTED
from consensa_analysis.report.sheets import Columns
from consensa_analysis.report.views import Finished, Plot, Sheet, View
from consensa_engine.pick.coverage import Coverage

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Job = Finished[Pick, PickResult]

COVERAGE = "coverage"
"""The artifact's name."""


def views(job: Job) -> list[View]:
    listed: list[View] = [
        Sheet("picks", "The picks, with their backups and the dataset's annotations.", partial(_annotated, job)),
        Sheet("coverage", "Each item's nearest pick, and whether that covers it.", partial(_coverage, job)),
        Plot("gain", "The share of the items covered, as picks are added in order.", partial(_gain, job.result)),
        Plot("reach", "The share of the items within each distance of a pick.", partial(_reach, job)),
    ]
    backups = Sheet("backups", "Each backup, and the pick that it would replace.", partial(_backups, job))
    return [*listed, backups] if job.spec.backups else listed


def rounded(distance: float, digits: int = 7) -> float:
    """To significant digits, by default those of single precision."""
    return float(f"{distance:.{digits}g}")


def pick_columns(job: Job) -> Columns:
    picks = job.result.picks
    columns: Columns = {"id": [pick.id for pick in picks], "rank": list(range(1, len(picks) + 1))}
    for name in ("smiles", "cluster", "cluster_size", "included", "covers"):
        if any(values := [getattr(pick, name) for pick in picks]):
            columns[name] = values
    for place in range(job.spec.backups):
        columns[f"backup_{place + 1}"] = [
            pick.backups[place].id if place < len(pick.backups) else None for pick in picks
        ]
    return columns


def _annotated(job: Job) -> Columns:
    """An annotation whose name is taken gets a prefix."""
    columns, data = pick_columns(job), described(job.storage, job.spec.dataset)
    position = {id: index for index, id in enumerate(data.ids)}
    rows = [position[id] for id in columns["id"]]
    for name, cells in data.annotations.items():
        columns[f"input_{name}" if name in columns else name] = [cells[row] for row in rows]
    return columns


def _backups(job: Job) -> Columns:
    pairs = [(pick, backup) for pick in job.result.picks for backup in pick.backups]
    columns: Columns = {
        "id": [backup.id for _, backup in pairs],
        "replaces": [pick.id for pick, _ in pairs],
        "distance": [backup.distance for _, backup in pairs],
    }
    data = described(job.storage, job.spec.dataset)
    if isinstance(data, Molecules) and data.smiles:
        smiles = dict(zip(data.ids, data.smiles, strict=True))
        columns["smiles"] = [smiles[id] for id in columns["id"]]
    return columns


def _coverage(job: Job) -> Columns:
    covered, picks = job.artifact(COVERAGE, Coverage), job.result.picks
    return {
        "id": described(job.storage, job.spec.dataset).ids,
        "nearest_pick": [picks[place].id for place in covered.nearest.tolist()],
        "distance": [rounded(distance) for distance in covered.distances.tolist()],
        "covered": (covered.first >= 0).tolist(),
    }


def _gain(result: PickResult, figure: "Figure") -> None:
    axes, count = figure.add_subplot(), len(result.picks)
    axes.plot([0, *(100 * pick.coverage for pick in result.picks)], color=ACCENT, label="These picks")
    axes.plot(count, 100 * result.random_coverage, "o", color=MUTED, label="Random picks")
    axes.set(xlabel="Picks", ylabel="Covered (%)", ylim=(0, None))
    axes.locator_params(axis="x", integer=True)
    axes.legend(loc="upper left")


def _reach(job: Job, figure: "Figure") -> None:
    axes, shares, radius = figure.add_subplot(), np.linspace(0, 1, 501), job.result.max_distance
    distances = np.quantile(job.artifact(COVERAGE, Coverage).distances, shares, method="inverted_cdf")
    axes.step(distances, 100 * shares, where="post", color=ACCENT)
    axes.axvline(radius, color=INK, linestyle=":", linewidth=1, label=f"Covered up to {radius:g}")
    axes.set(xlabel="Distance to the nearest pick", ylabel="Items (%)", ylim=(0, 101))
    axes.legend(loc="upper left")
