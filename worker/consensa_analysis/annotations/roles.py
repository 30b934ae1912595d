"""Columns that their names give a role: batches, and the times and events of survival."""

import re
from itertools import product

import numpy as np

from consensa_analysis.annotations.columns import Unusable, as_classes, words
from consensa_analysis.annotations.join import Cells
from consensa_engine.arrays import Floats

_BATCH = re.compile(
    r"batch|\b(plate|run|lane|flow ?cell|chip|slide|sentrix|lot|lab|laboratory|operator|technician|instrument|"
    r"sequencer|scanner|platform|kit|cent(er|re)|hospital|institution|study|tss)\b|"
    r"^((tissue source|study|collection|clinical) )?site( id)?$|"
    r"\b(scan|process\w*|hyb\w*|extract\w*|seq\w*|prep\w*|assay|experiment|acquisition) (date|day)\b"
)
_TIME = {"time", "times", "days", "weeks", "months", "years", "futime", "survtime", "followup", "follow", "duration"}
_EVENT = {"status", "event", "dead", "death", "died", "deceased", "fustat", "cens", "censor", "censored", "censoring"}
_FILLER = {"os", "overall", "survival", "surv", "vital", "up", "fu", "last", "in", "of", "to", "or", "free"}
_SPELLED_OUT = {"disease free": "dfs", "disease specific": "dss", "event free": "efs", "progress free": "progression"}
_ENDPOINTS = {"", "pfs", "dfs", "rfs", "dss", "efs", "dmfs", "mfs", "css", "pfi", "dfi"}
_ENDPOINTS |= {"relapse", "recurrence", "progression", "metastasis", "distant metastasis"}

_HAPPENED = {"1", "true", "t", "yes", "y", "dead", "died", "death", "deceased", "event", "relapse", "relapsed"}
_CENSORED = {"0", "false", "f", "no", "n", "alive", "living", "censored", "censor"}
_ASK = "Give `time_column`, `event_column` and `event_value`."


def is_batch(name: str) -> bool:
    """Whether a column's name says that it records how or where the samples were processed."""
    return bool(_BATCH.search(" ".join(words(name))))


def survival_pairs(names: list[str]) -> list[tuple[str, str]]:
    """Times and events that name one endpoint, as `OS.time` and `OS`, or `pfs_months` and `pfs_status`.

    The endpoint must be a known one, or have a column with the word `event`: `smoking_years` and `smoking_status`
    are no pair.
    """
    endpoints = _ENDPOINTS | {_endpoint(name) for name in names if "event" in _words(name)}
    named = [name for name in names if words(name) and _endpoint(name) in endpoints]
    times = [name for name in named if not _TIME.isdisjoint(words(name))]
    events = [name for name in named if name not in times and not _EVENT.isdisjoint(_words(name))]
    plain = [name for name in named if name not in times + events]
    pairs: list[tuple[str, str]] = []
    for stem in dict.fromkeys(map(_endpoint, named)):
        its_times, its_events, its_plain = (
            [name for name in group if _endpoint(name) == stem] for group in (times, events, plain)
        )
        if its_times or its_events:
            # A column with the endpoint's bare name stands in for whichever of the two is missing.
            pairs += product(its_times or its_plain, its_events or its_plain)
    return pairs


def survival_columns(names: list[str]) -> list[str]:
    """Those in any of the `survival_pairs`."""
    return list(dict.fromkeys(name for pair in survival_pairs(names) for name in pair))


def _endpoint(name: str) -> str:
    """What is left of a name without its words for a time or an event. Overall survival leaves nothing."""
    return " ".join(word for word in _words(name) if word not in _TIME | _EVENT | _FILLER)


def _words(name: str) -> list[str]:
    text = " ".join(words(name))
    for phrase, short in _SPELLED_OUT.items():
        text = text.replace(phrase, short)
    return text.split()


def with_follow_up(columns: dict[str, Cells]) -> dict[str, Cells]:
    """With `days_to_death` and `days_to_last_follow_up`, as TCGA gives them, as one column: the first that is known.

    Each holds the times of the dead alone or of the living, so that either by itself gives a false curve.
    """
    for unit in ("days", "months", "years"):
        stems = {"".join(words(name)): name for name in columns}
        death, last_seen = stems.get(f"{unit}todeath"), stems.get(f"{unit}tolastfollowup")
        if death and last_seen:
            merged = [first or second for first, second in zip(columns[death], columns[last_seen], strict=True)]
            columns = {name: cells for name, cells in columns.items() if name not in (death, last_seen)}
            columns[f"{unit}_to_death_or_last_follow_up"] = merged
    return columns


def read_events(name: str, cells: Cells, event_value: str | None) -> tuple[Floats, list[str]] | Unusable:
    """1 for the event, 0 for censored and NaN for missing; and the values that were read as the event.

    1 and 2 are read as R's `Surv` reads them, and `1:DECEASED` by its number. Anything unclear is refused.
    """
    column = as_classes(cells)
    plain = [level.lower().partition(":")[0].removesuffix(".0") for level in column.levels]
    if event_value is not None:
        happened = [event_value in (level, short) for level, short in zip(column.levels, plain, strict=True)]
        if not any(happened):
            return Unusable(f"No item has the `event_value` {event_value!r}.")
    elif "cens" in name.lower():
        return Unusable(f"A column of this name is coded either way round. {_ASK}")
    elif plain == ["1", "2"]:
        happened = [False, True]
    elif set(plain) <= _HAPPENED | _CENSORED:
        happened = [level in _HAPPENED for level in plain]
    else:
        return Unusable(f"It is not clear which value is the event. {_ASK}")
    return np.array([*happened, np.nan])[column.codes], [column.levels[level] for level in np.flatnonzero(happened)]
