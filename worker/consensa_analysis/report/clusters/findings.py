"""The answer in plain sentences: what the clusters are, and which items are ambiguous."""

from collections.abc import Callable

import numpy as np

from consensa.wording import listing
from consensa_analysis.report.clusters.charts import Charts
from consensa_analysis.report.clusters.clustering import Clustering, Cut
from consensa_analysis.report.clusters.known import MIX, MOST_DESCRIBED, followed, make_up
from consensa_analysis.report.nouns import Verbatim
from consensa_analysis.report.page import AtK
from consensa_analysis.report.phrases import sizes_phrase

MOST_NAMED = 5


def findings(charts: Charts, how_sure: Callable[[Cut], str]) -> dict[str, str | AtK]:
    """For a `Page`. How sure the clusters are is the kind's to say."""
    clustering = charts.clustering
    cuts = clustering.cuts.items()
    return {
        "What they are": AtK({k: _what_they_are(charts, cut) for k, cut in cuts}),
        "How sure": AtK({k: [how_sure(cut)] for k, cut in cuts}),
        "Ambiguous": AtK({k: [_ambiguity(clustering, cut)] for k, cut in cuts}),
    }


def _what_they_are(charts: Charts, cut: Cut) -> list[str]:
    """Their sizes; their known classes; and, unless some cluster is mostly of one class, their telling features."""
    clustering, noun = charts.clustering, charts.clustering.noun
    everything = f"The {noun.counted(len(clustering.ids))}"
    noise = f" Another {cut.sizes[0]:,} are in no cluster." if cut.sizes[0] else ""
    if not len(cut.clusters):
        return [f"None of the {noun.counted(len(clustering.ids))} is in a cluster."]
    if len(cut.clusters) == 1 and not noise:
        return [f"{everything} stay together, as one group."]
    sizes = sizes_phrase(cut.sizes[cut.clusters].tolist())
    lines = [f"{noun.counted(int(cut.sizes[1:].sum())) if noise else everything} fall into {sizes}.{noise}"]
    annotation = followed(clustering.annotations, cut.labels)
    classes = make_up(annotation, cut.labels) if annotation else {}
    if annotation:
        lines.append(_described(cut, classes, f"By {annotation.name!r}, cluster"))
    if clustering.measured is not None and all(phrase.startswith(MIX) for phrase in classes.values()):
        lines.append(_described(cut, charts.contrasts.phrases(cut), "Cluster"))
    if not annotation and (known := [entry.name for entry in clustering.annotations if entry.classes]):
        lines.append(f"They do not follow the known classes in {listing(known, 3)}.")
    return lines


def _described(cut: Cut, phrases: dict[int, str], opening: str) -> Verbatim:
    clusters = [cluster for cluster in cut.largest(MOST_DESCRIBED).tolist() if cluster in phrases]
    if not clusters:
        return Verbatim()
    text = "; cluster ".join(f"{cluster} is {phrases[cluster]}" for cluster in clusters)
    n_others = len(cut.clusters) - len(clusters)
    others = f" The table of clusters has {n_others} more." if len(cut.clusters) > MOST_DESCRIBED else ""
    return Verbatim(f"{opening} {text}.{others}")


def _ambiguity(clustering: Clustering, cut: Cut) -> str:
    n_judged = int(np.count_nonzero(np.isfinite(cut.certainty) & ~clustering.outliers))
    if len(cut.clusters) < 2:
        return "None, since there are no clusters to choose between."
    if not n_judged:
        return f"The {clustering.certainty.name.replace('_', ' ')} is not known at this k."
    ambiguous = np.flatnonzero(clustering.ambiguous(cut))
    n_placed = int(np.count_nonzero((cut.labels > 0) & ~clustering.outliers))
    among = f"{n_judged:,} items" + (" that were measured" if n_judged < n_placed else "")
    if clustering.outlier_ids and n_judged == n_placed:
        among += " that are not outliers"
    meaning = clustering.certainty.meaning
    if not len(ambiguous):
        return f"None of the {among} is ambiguous, that is, {meaning}."
    if len(ambiguous) > MOST_NAMED:
        return f"{len(ambiguous):,} of the {among} are ambiguous: each is {meaning}."
    verb, subject = ("is", "It") if len(ambiguous) == 1 else ("are", "Each")
    names = listing([clustering.ids[item] for item in ambiguous])
    return f"{len(ambiguous)} of the {among} {verb} ambiguous: {names}. {subject} is {meaning}."
