"""The molecules beyond a Butina model's cutoff: found, grouped among themselves, and shown."""

import numpy as np

from consensa.kinds.assign import Assign, AssignResult, NewGroup
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.report.page import Section
from consensa_analysis.report.sheets import Columns
from consensa_analysis.report.views import Finished
from consensa_engine.assign.references import Points
from consensa_engine.cluster.butina import butina
from consensa_engine.numeric.grouping import members_of
from consensa_engine.space import Space

_MOST_DRAWN = 40


def grouped(points: Points, ids: list[str], metric: str, cutoff: float) -> list[NewGroup]:
    """Butina's clusters of these molecules alone, at the model's cutoff, the largest first."""
    if not ids:
        return []
    clustering = butina(Space(points, metric), cutoff)
    sizes = np.bincount(clustering.labels)
    members = members_of(clustering.labels)
    return [
        NewGroup(group=number, centre=ids[clustering.centres[label]], ids=[ids[item] for item in members[label]])
        for number, label in enumerate(np.argsort(-sizes, kind="stable").tolist(), 1)
    ]


def columns(job: Finished[Assign, AssignResult]) -> Columns:
    """A row for each such molecule, group by group."""
    result, smiles = job.result, job.storage.data(job.spec.dataset, Molecules).smiles
    position = {id: row for row, id in enumerate(result.ids)}
    members = [(group, position[id]) for group in result.new_chemistry for id in group.ids]
    return {
        "id": [result.ids[row] for _, row in members],
        "group": [group.group for group, _ in members],
        "group_size": [len(group.ids) for group, _ in members],
        "is_centre": [group.centre == result.ids[row] for group, row in members],
        "nearest": [result.nearest[row] for _, row in members],
        "distance": [result.distance[row] for _, row in members],
        **({"smiles": [smiles[row] for _, row in members]} if smiles else {}),
    }


def section(job: Finished[Assign, AssignResult]) -> Section:
    from consensa_analysis.compounds.report import drawings

    molecules, groups = job.storage.data(job.spec.dataset, Molecules), job.result.new_chemistry[:_MOST_DRAWN]
    smiles = dict(zip(molecules.ids, molecules.smiles or [], strict=False))
    captions = [f"Group {group.group}, n = {len(group.ids):,} · {group.centre[:40]}" for group in groups]
    text = (
        f"These molecules are farther than {job.result.cutoff:g} from every training molecule, so they are in no "
        "cluster. They were grouped among themselves at that cutoff, and new_chemistry.csv lists them all."
    )
    centres = drawings([(smiles.get(group.centre), caption) for group, caption in zip(groups, captions, strict=True)])
    return Section("New chemistry", text + (" The largest groups' centres follow." if smiles else ""), centres)
