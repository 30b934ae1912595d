"""Matching gene ids between datasets, and knowing control probes by theirs."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.pleiotropy import NearMatch
from consensa.wording import counted, listing
from consensa_analysis.annotations.join import bare
from consensa_engine.arrays import Ints

_CONTROL = re.compile(
    r"AFFX[\W_]|ERCC[\W_]\d{5}|SIRV\d"  # Affymetrix, and RNA-seq spike-ins
    r"|DarkCorner|GE_BrightCorner|\([+-]\)(E1A|3xSLv1|eQC)|ETG\d\d_"  # Agilent
    r"|(POS|NEG)_[A-H]\b",  # NanoString
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Shared:
    """The genes that all the datasets have, and the ids that nearly match."""

    rows: Ints
    """(datasets, shared genes): each gene's position in each dataset, in the first one's order."""
    near: list[NearMatch]


def is_control(id: str) -> bool:
    """Whether the id is that of a platform's control probe or a spike-in."""
    return _CONTROL.match(id) is not None


def share(ids: list[list[str]], loose: bool) -> Shared:
    """The ids that all the lists hold and, if `loose`, the near matches that have one spelling in each list."""
    positions = [{id: position for position, id in enumerate(dataset_ids)} for dataset_ids in ids]
    exact = set(ids[0]).intersection(*ids[1:])
    spellings: dict[str, list[list[str]]] = defaultdict(lambda: [[] for _ in ids])
    for number, dataset_ids in enumerate(ids):
        for id in dataset_ids:
            if id not in exact:
                spellings[bare(id)][number].append(id)
    near = [
        NearMatch(ids=by_dataset, joined=loose and all(len(spelled) == 1 for spelled in by_dataset))
        for by_dataset in spellings.values()
        if all(by_dataset)
    ]
    same = [id for id in ids[0] if id in exact]
    rows = np.empty((len(ids), len(same) + sum(match.joined for match in near)), int)
    for number, position_of in enumerate(positions):
        joined = [match.ids[number][0] for match in near if match.joined]
        rows[number] = [position_of[id] for id in same + joined]
    return Shared(rows[:, np.argsort(rows[0])], near)


def none_shared(names: list[str], ids: list[list[str]], near: list[NearMatch]) -> InvalidInput:
    """The error, with what each dataset's ids look like and which pairs overlap least."""
    sets = dict(zip(names, map(set, ids), strict=True))
    overlaps = sorted((len(sets[a] & sets[b]), a, b) for a, b in combinations(names, 2))
    sentences = [f"The {len(names)} datasets share no gene id."]
    sentences += [
        f"{name} has ids such as {listing(dataset_ids[:3])}." for name, dataset_ids in zip(names[:6], ids, strict=False)
    ]
    sentences += [f"{a} and {b} share {count:,}." for count, a, b in overlaps[:6] if len(names) > 2]
    if near:
        sentences.append(
            f"{counted(len(near), 'id differs', 'ids differ')} only in case or punctuation, "
            f"such as {listing([dataset_ids[0] for dataset_ids in near[0].ids])}"
            "; `match` loose joins those that have one spelling in each dataset."
        )
    else:
        sentences.append("Map them to one kind of id or, if these are samples, set `genes` to features.")
    return InvalidInput("no_shared_genes", " ".join(sentences))
