"""The metagenes of an NMF job, and how far its runs agree."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from consensa.algorithms import RESTARTS, SAMPLED_ITEMS
from consensa.kinds.consensus import ConsensusResult
from consensa.schemas.study import Crispness, Metagene, StudyResult
from consensa.wording import listing
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.jobs.context import Outcome
from consensa_analysis.preparation.items import Items
from consensa_analysis.results.numbers import number
from consensa_engine.arrays import Floats, Ints
from consensa_engine.cluster.nmf import Factors, best_of, factorise, shares_of, top_features
from consensa_engine.consensus.analysis import Analysis
from consensa_engine.consensus.crispness import crispness
from consensa_engine.consensus.votes import Votes
from consensa_engine.numeric.spacing import spread_over

R = TypeVar("R", bound=StudyResult)

FACTORS = "factors"
"""The artifact's name."""
_TOP_FEATURES, _NAMED_IN_SUMMARY = 20, 3


@dataclass(frozen=True)
class StoredFactors:
    metagenes: Floats
    """(metagenes, the features used). Each adds up to 1."""
    shares: Floats
    """(items, metagenes): each item's mixture."""


def crispness_of(votes: Votes) -> Crispness:
    """Over an even sample of many items."""
    cophenetic, dispersion = crispness(votes.among(spread_over(len(votes), SAMPLED_ITEMS)))
    return Crispness(cophenetic=number(cophenetic), dispersion=number(dispersion))


def with_consensus_metagenes(
    outcome: Outcome[ConsensusResult], items: Items, analysis: Analysis, seed: int
) -> Outcome[ConsensusResult]:
    """The metagenes come from all the items but the outliers: at the verdict's k, or else at the crispest."""
    result = outcome.result
    for entry, cut in zip(result.by_k, analysis.cuts, strict=True):
        measures = crispness_of(cut.votes)
        entry.cophenetic, entry.dispersion = measures.cophenetic, measures.dispersion
    crispest = max(result.by_k, key=lambda entry: entry.cophenetic or 0)
    k, labels = (result.k, result.clusters) if result.k > 1 else (crispest.k, crispest.labels)
    kept = ~analysis.outliers
    factors = best_of(factorise(items.space.coordinates()[kept], k, RESTARTS, seed))
    if len(result.by_k) > 1 and crispest.cophenetic is not None:
        result.summary.append(f"The cophenetic correlation is highest at k = {crispest.k}: {crispest.cophenetic:.3f}.")
    return with_metagenes(outcome, items, numbered_like(factors, np.array(labels)[kept] - 1))


def numbered_like(factors: Factors, labels: Ints) -> Factors:
    """Each metagene under the number of the cluster that it is strongest in. Labels are from 0."""
    from scipy.optimize import linear_sum_assignment

    k, coefficients = len(factors.metagenes), factors.coefficients
    strengths = np.zeros((k, k))
    np.add.at(strengths, labels, coefficients / coefficients.sum(axis=1, keepdims=True))
    strengths /= np.maximum(np.bincount(labels, minlength=k), 1)[:, np.newaxis]
    return factors.reordered(linear_sum_assignment(strengths, maximize=True)[1])


def with_metagenes(outcome: Outcome[R], items: Items, factors: Factors) -> Outcome[R]:
    """List the metagenes in the result, and freeze them in the model."""
    result, model, features = outcome.result, outcome.artifacts[MODEL], items.record.features
    assert isinstance(model, Model)
    result.metagenes = [
        Metagene(metagene=metagene, top_features=[features[feature] for feature in top])
        for metagene, top in enumerate(top_features(factors.metagenes, _TOP_FEATURES), 1)
    ]
    if model.labels.max() > 1:
        tops = (
            f"{each.metagene}: {listing(each.top_features[:_NAMED_IN_SUMMARY]) or 'none'}" for each in result.metagenes
        )
        result.summary.append(f"The metagenes' top features are {'; '.join(tops)}.")
        model = replace(model, metagenes=factors.metagenes)
    stored = StoredFactors(factors.metagenes, shares_of(items.space.coordinates(), factors.metagenes))
    return Outcome(result, outcome.artifacts | {MODEL: model, FACTORS: stored})
