"""One way to call every consensus function."""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.cluster.method import by_appearance
from consensa_engine.ensemble.anmi import anmi, member_anmi
from consensa_engine.ensemble.ballots import support
from consensa_engine.ensemble.cspa import cspa
from consensa_engine.ensemble.cvaa import cvaa
from consensa_engine.ensemble.eac import eac
from consensa_engine.ensemble.hbgf import hbgf
from consensa_engine.ensemble.hgpa import hgpa
from consensa_engine.ensemble.mcla import mcla
from consensa_engine.ensemble.members import Members


@dataclass(frozen=True)
class Combined:
    """A consensus partition, with each item's confidence and its mean agreement with the members."""

    labels: Ints
    """From 0 in order of first appearance; -1 for an item on which no member has a vote."""
    confidence: Floats
    """From 0 to 1: the winning share of the votes under CVAA and MCLA, and `ballots.support` under the others."""
    anmi: float


def combine(
    members: Members, method: str, k: int, seed: int = 0, reference: int | None = None, update: bool = False
) -> Combined:
    """Combine an ensemble's partitions into one.

    Parameters
    ----------
    members
        The partitions.
    method
        cvaa, cspa, hgpa, mcla, hbgf or eac.
    k
        The most clusters.
    seed
        For the graph partitioners.
    reference, update
        CVAA's. Its reference is by default the member with the best ANMI.

    Returns
    -------
    Combined

    Raises
    ------
    DataError
        If the method is not installed.

    Examples
    --------
    >>> members = Members.of(np.array([[0, 0, 0, 1, 1], [1, 1, 1, 0, 0], [0, 0, 1, 1, 1]]))
    >>> combine(members, "cvaa", k=2).labels.tolist()
    [0, 0, 0, 1, 1]
    """
    labelled = (members.cells >= 0).any(axis=1)
    known = members if labelled.all() else Members(members.cells[labelled], members.first)
    known_labels, shares = _run(known, method, min(k, known.n_items), seed, reference, update)
    labels = np.full(members.n_items, -1)
    confidence = np.zeros(members.n_items)
    labels[np.flatnonzero(labelled)[known_labels >= 0]] = by_appearance(known_labels[known_labels >= 0])
    confidence[labelled] = support(known, known_labels) if shares is None else shares
    return Combined(labels, confidence, anmi(members, labels))


def _run(
    members: Members, method: str, k: int, seed: int, reference: int | None, update: bool
) -> tuple[Ints, Floats | None]:
    if method == "cvaa":
        return cvaa(members, k, int(member_anmi(members).argmax()) if reference is None else reference, update)
    if method == "mcla":
        return mcla(members, k, seed)
    if method == "eac":
        return eac(members, k), None
    return {"cspa": cspa, "hgpa": hgpa, "hbgf": hbgf}[method](members, k, seed), None
