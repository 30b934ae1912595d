"""A comparison in words."""

from consensa.kinds.compare import CompareResult
from consensa.wording import counted, listing

_MOST_NAMED = 12


def is_of_reruns(result: CompareResult) -> bool:
    return result.clusterings[1].job is None


def headline(result: CompareResult) -> str:
    """The answer in a few words."""
    if not is_of_reruns(result):
        if not result.moved:
            return "The clusterings agree on every item"
        return f"The clusterings disagree on {len(result.moved):,} of {counted(len(result.ids), 'item')}"
    if len(result.fates) < 2:
        return f"{_without_clusters(result)} of {counted(len(result.clusterings) - 1, 'rerun')} agree on one cluster"
    surviving = sum(fate.verdict == "survives" for fate in result.fates)
    return f"{surviving} of {len(result.fates)} clusters survive{'s' * (surviving == 1)}"


def summary(result: CompareResult) -> list[str]:
    first, *others = result.clusterings
    what = f"the {counted(first.k, 'cluster')} of {counted(first.n_shared, 'item')}"
    if is_of_reruns(result):
        lines = [f"Compared {what} with {counted(len(others), 'rerun')}: {listing([o.name for o in others], 20)}."]
    else:
        lines = [f"Compared {what} in {first.name!r} with {listing([other.name for other in others], 20)}."]
    if is_of_reruns(result) and first.k == 1:
        return [*lines, f"The job found one cluster, and so do {_without_clusters(result)} of the reruns."]
    lines += _fates(result)
    moved = f"{counted(len(result.moved), 'item changes', 'items change')} cluster"
    where = f"{' in at least one' * (len(others) > 1)}: {listing(result.moved)}" if result.moved else ""
    lines.append(f"The adjusted Rand index (ARI) is {_ari_range(result)}. {moved}{where}.")
    if dissent := [f"{o.name} (k = {o.verdict_k})" for o in others if o.verdict_k not in (None, first.k)]:
        lines.append(f"The verdict on k differs with {', '.join(dissent)}.")
    return lines


def findings(result: CompareResult) -> dict[str, str]:
    """For the report's opening."""
    said = {"What was compared": result.summary[0]}
    if is_of_reruns(result) and result.clusterings[0].k == 1:
        return said | {"How sure": result.summary[1]}
    if fates := _fates(result):
        said["The clusters"] = f"{fates[0]} A cluster survives if the other clusterings find it too."
    agreement = f"Their agreement with the first is {_ari_range(result)}, where 1 is the same and 0 is chance (ARI)."
    moved = f"{counted(len(result.moved), 'item changes', 'items change')} cluster"
    return said | {
        "How sure": agreement,
        "Ambiguous": f"{moved}: {listing(result.moved)}." if result.moved else f"{moved}.",
    }


def _fates(result: CompareResult) -> list[str]:
    lines = []
    verbs = {"survives": ("survives", "survive"), "fragile": ("is fragile", "are fragile")}
    for verdict, (one, several) in (verbs | {"dissolves": ("dissolves", "dissolve")}).items():
        clusters = [str(fate.cluster) for fate in result.fates if fate.verdict == verdict]
        if len(clusters) > _MOST_NAMED:
            lines.append(f"{len(clusters):,} clusters {several}.")
        elif len(clusters) > 1:
            lines.append(f"Clusters {', '.join(clusters[:-1])} and {clusters[-1]} {several}.")
        elif clusters:
            lines.append(f"Cluster {clusters[0]} {one}.")
    return [" ".join(lines)] if lines else []


def _ari_range(result: CompareResult) -> str:
    values = [other.ari or 0 for other in result.clusterings[1:]]
    return " to ".join(dict.fromkeys([f"{min(values):.2f}", f"{max(values):.2f}"]))


def _without_clusters(result: CompareResult) -> int:
    return sum(other.k <= 1 for other in result.clusterings[1:])
