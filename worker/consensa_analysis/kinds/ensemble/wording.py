"""An ensemble job's answer, warnings and methods, in words."""

from collections import Counter

from consensa.kinds.ensemble import Ensemble, EnsembleResult
from consensa.schemas.ensembles import Scored, Setting
from consensa.wording import counted
from consensa_analysis.kinds.ensemble.scoring import SHUFFLES
from consensa_analysis.report.phrases import metric_phrase, sizes_phrase

CORE_CONFIDENCE = 0.5
"""An item with more is a core item."""
_CLOSE, _PARTIAL = 0.75, 0.5
"""Values of ANMI."""

_METHODS = {
    "cvaa": "cumulative voting (CVAA; Ayad and Kamel 2008; Saeed et al. 2012)",
    "cspa": "METIS on the co-association (CSPA; Strehl and Ghosh 2002)",
    "hgpa": "Mt-KaHyPar on the hypergraph of clusters (HGPA; Strehl and Ghosh 2002)",
    "mcla": "meta-clustering (MCLA; Strehl and Ghosh 2002)",
    "hbgf": "METIS on the bipartite graph of items and clusters (HBGF; Fern and Brodley 2004)",
    "eac": "average linkage on the co-association (EAC; Fred and Jain 2005)",
}


def label(entry: Scored) -> str:
    return entry.name.upper() if entry.role == "consensus" else entry.name


def setting_name(setting: Setting) -> str:
    return ", ".join(part for part in (setting.fingerprint, setting.metric) if part)


def ranked_at(result: EnsembleResult, k: int) -> list[Scored]:
    """At this k of the main setting, each consensus and then each member, by falling ANMI."""
    main = result.fingerprint, result.metric
    entries = [entry for entry in result.scores if entry.k == k and (entry.fingerprint, entry.metric) == main]
    return sorted(entries, key=lambda entry: (entry.role, -entry.anmi))


def chosen_at(spec: Ensemble, result: EnsembleResult, k: int) -> Scored:
    """The consensus that stands for this k."""
    method = result.method if k == result.k else spec.method
    return next(entry for entry in ranked_at(result, k) if entry.role == "consensus" and method in (None, entry.name))


def agreement(spec: Ensemble, result: EnsembleResult, k: int) -> str:
    """How far the members back the consensus at this k."""
    anmi = chosen_at(spec, result, k).anmi
    grade = "closely" if anmi >= _CLOSE else "in part" if anmi >= _PARTIAL else "only loosely"
    return f"The combined clusterings agree {grade} with these clusters: {anmi:.2f} on a scale from 0 to 1 (ANMI)."


def summary(spec: Ensemble, result: EnsembleResult, description: str) -> list[str]:
    beside = result.beside()
    members, chosen = [entry for entry in beside if entry.role == "member"], chosen_at(spec, result, result.k)
    asked = f", where {result.k:,} were asked for" if result.n_clusters < result.k else ""
    sizes = sorted(Counter(cluster for cluster in result.clusters if cluster > 0).values(), reverse=True)
    n_methods = len(beside) - len(members)
    why = "" if spec.method or n_methods == 1 else f", which agrees with them best of {n_methods} methods"
    lines = [
        f"Combined {counted(len(members), 'clustering')} of {description}.",
        f"Together they give {sizes_phrase(sizes)}{asked}.",
        agreement(spec, result, result.k),
        f"They were combined by {label(chosen)}{why}.",
    ]
    if len(spec.ks) > 1:
        rule = "silhouette" if spec.has_distances else "ANMI"
        lines.append(f"Of the {len(spec.ks)} values of k tried, {result.k:,} was chosen by its {rule}.")
    if chosen.known and chosen.shuffled:
        rival = max(members, key=lambda entry: (entry.known and entry.known.f) or 0)
        assert rival.known
        lines.append(
            f"On the known classes it has F {chosen.known.f:.1f} and QPI {chosen.known.qpi:.1f} (shuffled: "
            f"{chosen.shuffled.f:.1f} and {chosen.shuffled.qpi:.1f}). The member with the best F, {rival.name}, has "
            f"{rival.known.f:.1f} and {rival.known.qpi:.1f}."
        )
    return lines


def warnings(spec: Ensemble, result: EnsembleResult) -> list[str]:
    notes = []
    for failure in result.failures:
        subject = f"The member {failure.name}" if failure.role == "member" else failure.name.upper()
        where = f" under {setting_name(failure)}" if len(spec.settings) > 1 else ""
        notes.append(f"{subject} was left out{where}. {failure.detail}")
    for entry in result.beside():
        if entry.reference and spec.reference not in (None, entry.reference):
            notes.append(f"CVAA's reference is {entry.reference}, since {spec.reference} was left out.")
        if (entry.role, entry.name) == ("consensus", result.method) and entry.largest > 0.9 * result.n_items:
            notes.append(
                f"One cluster holds {entry.largest / result.n_items:.0%} of the items. Members that only split off "
                "outliers, as single and average linkage often do, can outvote the rest: compare the methods' "
                "columns, or choose other `members`."
            )
    return notes


def methods(spec: Ensemble, result: EnsembleResult) -> str:
    members = [entry.name for entry in result.beside() if entry.role == "member"]
    built = [name for name in members if name in (spec.members or [])]
    sources = [f"{', '.join(built)}, on {metric_phrase(spec.metric)}"] if built else []
    if len(members) > len(built):
        sources.append(counted(len(members) - len(built), "uploaded partition"))
    run = [entry for entry in result.beside() if entry.role == "consensus"]
    text = [
        *result.preprocessing.steps,
        f"The members were {', and '.join(sources)}.",
        f"For k = {', '.join(map(str, spec.ks))}, they were combined by {'; '.join(_METHODS[e.name] for e in run)}.",
        *(
            f"CVAA's reference was {entry.reference}, {'updated by each vote' if spec.update_reference else 'fixed'}."
            for entry in run
            if entry.reference
        ),
        "ANMI is the mean normalised mutual information to the members (geometric mean of the entropies).",
    ]
    if result.classes:
        text.append(
            "The F-measure and the quality partition index (QPI) follow Saeed et al. (2012), over the items tested "
            f"for each class, averaged over the classes. The baseline is the mean of {SHUFFLES} shuffles of the labels."
        )
    return " ".join(text)
