"""A pick job's tables and figures."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from consensa.kinds.pick import Pick, PickResult
from consensa.schemas.clustering import has_structures
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.kinds.pick.plates import plate_layout, plate_map
from consensa_analysis.preparation.stored_items import items_in
from consensa_analysis.report.figures.style import ACCENT, INK, MUTED
from consensa_analysis.report.sheets import Columns, rows_at
from consensa_analysis.report.users_columns import with_users_columns
from consensa_analysis.report.views import Document, Finished, Plot, Sheet, View
from consensa_engine.pick.coverage import Coverage

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Job = Finished[Pick, PickResult]

COVERAGE, BARRED = "coverage", "barred"
"""The artifacts' names."""
_SDF_ALWAYS_FETCHED = 5000
"""Laying out more structures takes longer than the job did."""


@dataclass(frozen=True)
class Barred:
    """The items that the filters bar, by position, each with its first failure."""

    items: list[int]
    reasons: list[str]


def views(job: Job) -> list[View]:
    listed: list[View] = [
        Sheet(
            "picks",
            "The picks, with their backups and the dataset's annotations.",
            lambda: _annotated(job, pick_columns(job)),
        ),
        Sheet("coverage", "Each item's nearest pick, and whether that covers it.", partial(_coverage, job)),
        Plot(
            "coverage_by_picks",
            "The share of the items covered, as picks are added in order.",
            partial(_coverage_by_picks, job.result),
            formerly="gain",
        ),
        Plot(
            "coverage_by_distance",
            "The share of the items within each distance of a pick.",
            partial(_coverage_by_distance, job),
            formerly="reach",
        ),
    ]
    spec = job.spec
    if spec.backups:
        listed.append(Sheet("backups", "Each backup, and the pick that it would replace.", partial(_backups, job)))
    if spec.is_filtered:
        listed.append(Sheet("filtered", "The items that the filters barred, and why.", partial(filtered_columns, job)))
    listed += [
        Sheet("plate_map", "Each pick's plate and well.", lambda: plate_map(spec, pick_columns(job))),
        Sheet("plate_layout", "The plates as grids of ids.", lambda: plate_layout(spec, pick_columns(job))),
    ]
    if has_structures(job.storage.dataset(spec.dataset)):
        about = "The picks' structures without salts, with the columns of picks.csv and their wells."
        listed.append(Document("picks.sdf", about, partial(_sdf, job), len(job.result.picks) > _SDF_ALWAYS_FETCHED))
    return listed


def rounded(distance: float, digits: int = 7) -> float:
    """To significant digits, by default those of single precision."""
    return float(f"{distance:.{digits}g}")


def pick_columns(job: Job) -> Columns:
    picks = job.result.picks
    columns: Columns = {"id": [pick.id for pick in picks], "rank": list(range(1, len(picks) + 1))}
    for name in ("smiles", "cluster", "cluster_size", "included", "covers", "reason"):
        if any(values := [getattr(pick, name) for pick in picks]):
            columns[name] = values
    for place in range(job.spec.backups):
        columns[f"backup_{place + 1}"] = [
            pick.backups[place].id if place < len(pick.backups) else None for pick in picks
        ]
    return columns


def _annotated(job: Job, columns: Columns) -> Columns:
    """The picks' columns, then the dataset's annotations."""
    data = items_in(job.storage, job.spec.dataset)
    position = {id: index for index, id in enumerate(data.ids)}
    return with_users_columns(columns, rows_at(data.annotations, [position[id] for id in columns["id"]]), "input_{}")


def filtered_columns(job: Job) -> Columns:
    barred, ids = job.artifact(BARRED, Barred), items_in(job.storage, job.spec.dataset).ids
    return {"id": [ids[item] for item in barred.items], "reason": barred.reasons}


def _sdf(job: Job) -> Iterator[bytes]:
    from consensa_engine.chem.sdf import sdf_record

    wells = plate_map(job.spec, pick_columns(job))
    columns = _annotated(job, pick_columns(job) | {name: wells[name] for name in ("plate", "well")})
    for values in zip(*columns.values(), strict=True):
        tags = dict(zip(columns, values, strict=True))
        yield sdf_record(tags["smiles"], tags["id"], tags)


def _backups(job: Job) -> Columns:
    pairs = [(pick, backup) for pick in job.result.picks for backup in pick.backups]
    columns: Columns = {
        "id": [backup.id for _, backup in pairs],
        "replaces": [pick.id for pick, _ in pairs],
        "distance": [backup.distance for _, backup in pairs],
    }
    data = items_in(job.storage, job.spec.dataset)
    if isinstance(data, Molecules) and data.smiles:
        smiles = dict(zip(data.ids, data.smiles, strict=True))
        columns["smiles"] = [smiles[id] for id in columns["id"]]
    return columns


def _coverage(job: Job) -> Columns:
    covered, picks = job.artifact(COVERAGE, Coverage), job.result.picks
    return {
        "id": items_in(job.storage, job.spec.dataset).ids,
        "nearest_pick": [picks[place].id for place in covered.nearest.tolist()],
        "distance": [rounded(distance) for distance in covered.distances.tolist()],
        "covered": (covered.first >= 0).tolist(),
    }


def _coverage_by_picks(result: PickResult, figure: "Figure") -> None:
    axes, count = figure.add_subplot(), len(result.picks)
    axes.plot([0, *(100 * pick.coverage for pick in result.picks)], color=ACCENT, label="These picks")
    axes.plot(count, 100 * result.random_coverage, "o", color=MUTED, label="Random picks")
    axes.set(xlabel="Picks", ylabel="Covered (%)", ylim=(0, None))
    axes.locator_params(axis="x", integer=True)
    axes.legend(loc="lower right")


def _coverage_by_distance(job: Job, figure: "Figure") -> None:
    axes, shares, radius = figure.add_subplot(), np.linspace(0, 1, 501), job.result.max_distance
    distances = np.quantile(job.artifact(COVERAGE, Coverage).distances, shares, method="inverted_cdf")
    axes.step(distances, 100 * shares, where="post", color=ACCENT)
    axes.axvline(radius, color=INK, linestyle=":", linewidth=1, label=f"Covered up to {radius:g}")
    axes.set(xlabel="Distance to the nearest pick", ylabel="Items (%)", ylim=(0, 101))
    axes.legend(loc="lower right")
