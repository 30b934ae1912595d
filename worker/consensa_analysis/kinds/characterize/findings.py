"""What sets the clusters apart, in plain sentences."""

import numpy as np

from consensa.kinds.characterize import Categorical, Characterize, CharacterizeResult, Profile, Survival
from consensa.wording import counted, listing
from consensa_analysis.kinds.characterize.validation import reproduction_sentence
from consensa_analysis.report.clusters.known import LEAST_CRAMERS_V, MOST_DESCRIBED, share_phrase
from consensa_analysis.report.nouns import Verbatim
from consensa_analysis.report.phrases import in_prose, p_phrase

_MOST_MARKERS = 3
_IN_GROUP = "The in-group proportion is the share of a cluster's items whose nearest neighbour is in it too."


def answer(spec: Characterize, result: CharacterizeResult) -> str:
    """In a few words."""
    clusters = counted(result.k, "cluster")
    if leaves := [group for group in result.reproduction if group.cluster]:
        n_reproduced = sum(group.reproduces for group in leaves)
        return f"{n_reproduced} of {counted(len(leaves), 'cluster')} reproduce{'s' * (n_reproduced == 1)}"
    if result.batch_effects:
        return f"{clusters}, which follow a batch"
    linked = [entry for entry in result.associations if entry.fdr <= spec.fdr]
    names = dict.fromkeys("survival" if isinstance(entry, Survival) else entry.annotation[:30] for entry in linked)
    if names:
        return Verbatim(f"{clusters}, which differ in {in_prose(list(names), 2)}")
    return f"{clusters}, {'with' if result.markers else 'without'} markers" if result.caveat else clusters


def findings(spec: Characterize, result: CharacterizeResult) -> dict[str, str]:
    """For a `Page`."""
    by_label: dict[str, str] = {}
    if result.reproduction:
        by_label["In this cohort"] = f"{reproduction_sentence(result.reproduction)} {_IN_GROUP}"
    if described := _descriptions(spec, result):
        by_label["What they are"] = Verbatim(" ".join(described))
    if survival := [_survival(spec, entry) for entry in result.associations if isinstance(entry, Survival)]:
        by_label["Survival"] = Verbatim(" ".join(survival))
    return by_label | {"How sure": _how_sure(spec, result)}


def _descriptions(spec: Characterize, result: CharacterizeResult) -> list[str]:
    """For each of the largest clusters, its known class and its first markers."""
    followed = [
        entry
        for entry in result.associations
        if isinstance(entry, Categorical) and entry.fdr <= spec.fdr and (entry.effect_size or 0) >= LEAST_CRAMERS_V
    ]
    known = max(followed, key=lambda entry: (not entry.batch, entry.ari or 0), default=None)
    largest = np.argsort([-profile.size for profile in result.clusters], kind="stable")[:MOST_DESCRIBED]
    sentences = []
    for place in sorted(largest.tolist()):
        profile, phrases = result.clusters[place], []
        if known and place < len(known.counts) and any(known.counts[place]):
            phrases.append(share_phrase(known.annotation, known.classes, np.array(known.counts[place])))
        if phrases := phrases + _markers(result, profile):
            sentences.append(f"Cluster {profile.cluster} is {', and '.join(phrases)}.")
    return [*sentences, f"The classes are those of {known.annotation!r}."] if known else sentences


def _markers(result: CharacterizeResult, profile: Profile) -> list[str]:
    """A cluster's higher markers are listed before its lower ones."""
    names = [marker.gene or marker.feature for marker in result.markers if marker.cluster == profile.cluster]
    names = names[: min(profile.higher or profile.lower, _MOST_MARKERS)]
    return [f"{'high' if profile.higher else 'low'} in {in_prose(names)}"] if names else []


def _survival(spec: Characterize, entry: Survival) -> str:
    test = f"{entry.annotation!r}, log-rank {p_phrase(entry.p_value)}"
    if entry.fdr > spec.fdr:
        return f"No difference between the clusters is shown ({test}; FDR {entry.fdr:.2g})."
    by_risk = sorted(entry.curves, key=lambda curve: curve.events / (curve.expected or np.inf))
    return f"Cluster {by_risk[0].cluster} fares best, and cluster {by_risk[-1].cluster} worst ({test})."


def _how_sure(spec: Characterize, result: CharacterizeResult) -> str:
    sentences = []
    if tested := result.associations:
        linked = [entry.annotation for entry in tested if entry.fdr <= spec.fdr]
        sentences.append(
            f"Of {counted(len(tested), 'annotation')} tested, the clusters differ in {listing(linked) or 'none'}. "
            f"That is at a false discovery rate (FDR) of {spec.fdr:g}."
        )
    if result.markers:
        sentences.append("The markers describe the clusters, but cannot show that they are real.")
    elif result.caveat:
        sentences.append(f"No feature marks a cluster at an FDR of {spec.fdr:g}.")
    return " ".join(sentences) or "There were no features or annotations to test."
