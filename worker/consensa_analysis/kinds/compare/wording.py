"""A comparison in words."""

from consensa.kinds.compare import SURVIVING_SHARE, CompareResult
from consensa.wording import counted, listing
from consensa_analysis.report.phrases import in_prose

_MOST_NAMED = 12
_FATES = {
    "survives": (
        "survives, being found again in {most}",
        "survive, being found again in {most}",
    ),
    "fragile": (
        "is fragile: too many of its items come or go in {some}",
        "are fragile: too many of their items come or go in {some}",
    ),
    "dissolves": (
        "dissolves: it is broken up or merged in {half}",
        "dissolve: they are broken up or merged in {half}",
    ),
}
"""What is said of one cluster with each verdict, and of several."""


def is_of_reruns(result: CompareResult) -> bool:
    return result.clusterings[1].job is None


def headline(result: CompareResult) -> str:
    """The answer in a few words."""
    if not is_of_reruns(result):
        if not result.moved:
            return "The clusterings agree on every item"
        return f"The clusterings disagree on {len(result.moved):,} of {counted(len(result.ids), 'item')}"
    if _found_none(result):
        reruns = counted(len(result.clusterings) - 1, "rerun")
        return f"Still no clusters in {_without_clusters(result)} of {reruns}"
    total, surviving = len(result.fates), sum(fate.verdict == "survives" for fate in result.fates)
    if surviving == total:
        return f"{'Both' if total == 2 else f'All {total:,}'} clusters are found again"
    if not surviving:
        return f"None of the {total:,} clusters is reliably found again"
    return f"{surviving:,} of the {total:,} clusters {'is' if surviving == 1 else 'are'} reliably found again"


def summary(result: CompareResult) -> list[str]:
    return list(findings(result).values())


def findings(result: CompareResult) -> dict[str, str]:
    """The answer in sentences, each under the label that the report gives it."""
    if _found_none(result):
        reruns = counted(len(result.clusterings) - 1, "rerun")
        agreeing = f"The job found no clusters, and neither did {_without_clusters(result)} of its {reruns}."
        return {"What was done": _reruns(result), "How sure": agreeing}
    said = {
        "What was done": _reruns(result) if is_of_reruns(result) else _jobs(result),
        "The clusters": _fates(result),
        "How sure": _agreement(result) + _other_ks(result),
        "Ambiguous": _moved(result),
    }
    return {label: text for label, text in said.items() if text}


def _reruns(result: CompareResult) -> str:
    first, *others = result.clusterings
    changes = []
    if algorithms := [other.name for other in others if other.varied == "algorithm"]:
        changes.append(f"the algorithm ({in_prose(algorithms, 20)})")
    if counts := [other.name.removesuffix(" features") for other in others if other.varied == "features"]:
        changes.append(f"the features kept ({in_prose(counts, 20)})")
    if any(other.varied == "seed" for other in others):
        changes.append("the random seed")
    changed = " or ".join(filter(None, [", ".join(changes[:-1]), changes[-1]]))
    times = "once, with one change" if len(others) == 1 else f"{len(others)} times, with one change each time"
    return f"The {counted(first.n_shared, 'item')} were clustered again {times}: {changed}."


def _jobs(result: CompareResult) -> str:
    first, *others = result.clusterings
    theirs = in_prose([f"the {other.k:,} in {other.name!r}" for other in others], 20)
    return (
        f"Compared the {counted(first.k, 'cluster')} of {counted(first.n_shared, 'item')} in {first.name!r} "
        f"with {theirs}."
    )


def _fates(result: CompareResult) -> str:
    others = _the_others(result)
    shares = {"most": f"at least {SURVIVING_SHARE:.0%} of ", "some": "some of ", "half": "half or more of "}
    where = {name: share * (len(result.clusterings) > 2) + others for name, share in shares.items()}
    sentences = []
    for verdict, (one, several) in _FATES.items():
        clusters = [str(fate.cluster) for fate in result.fates if fate.verdict == verdict]
        if len(clusters) > _MOST_NAMED:
            sentences.append(f"{len(clusters):,} clusters {several}.")
        elif len(clusters) > 1:
            sentences.append(f"Clusters {in_prose(clusters, _MOST_NAMED)} {several}.")
        elif clusters:
            sentences.append(f"Cluster {clusters[0]} {one}.")
    return " ".join(sentences).format(**where)


def _agreement(result: CompareResult) -> str:
    """Shares are rounded down, so that 100% means that none moved."""
    others = result.clusterings[1:]
    kept = [100 * (other.n_shared - other.n_moved) // other.n_shared for other in others if other.n_shared]
    aris = [other.ari or 0 for other in others]
    return (
        f"{_the_others(result).capitalize()} keep{'s' * (len(others) == 1)} {_span(f'{min(kept)}%', f'{max(kept)}%')} "
        "of the items in their clusters. On a scale from 0 for chance to 1 for the same clusters, the agreement is "
        f"{_span(f'{min(aris):.2f}', f'{max(aris):.2f}')} (adjusted Rand index)."
    )


def _other_ks(result: CompareResult) -> str:
    first, *others = result.clusterings
    dissent = [f"{other.name} (k = {other.verdict_k})" for other in others if other.verdict_k not in (None, first.k)]
    return f" Left to choose, these would take another number of clusters: {in_prose(dissent, 20)}." if dissent else ""


def _moved(result: CompareResult) -> str:
    if not result.moved:
        return "No item changes cluster."
    how_often = " at least once" * (len(result.clusterings) > 2)
    return f"{counted(len(result.moved), 'item changes', 'items change')} cluster{how_often}: {listing(result.moved)}."


def _the_others(result: CompareResult) -> str:
    return ("the rerun" if is_of_reruns(result) else "the other clustering") + "s" * (len(result.clusterings) > 2)


def _span(least: str, most: str) -> str:
    return least if least == most else f"{least} to {most}"


def _found_none(result: CompareResult) -> bool:
    """Whether the job that was rerun has no clusters to look for."""
    return is_of_reruns(result) and len(result.fates) < 2


def _without_clusters(result: CompareResult) -> int:
    return sum(other.k <= 1 for other in result.clusterings[1:])
