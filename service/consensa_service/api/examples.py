"""The examples of the OpenAPI document. Each runs as given."""

from typing import Any

from consensa.kinds import KINDS
from consensa.validation import dataset_fields
from consensa_analysis.data import samples
from consensa_service.commands.flags import JOB_FIELDS

Examples = dict[str, dict[str, Any]]
"""Request bodies, by name."""

_INLINE_JOB = {
    "kind": "consensus",
    "dataset": {"rows": [["id", "x", "y"], *([f"s{n}", n % 2 * 5 + n / 10, n % 3 / 10] for n in range(1, 9))]},
    "k": [2, 3],
    "external_id": "plate-17",
    "tags": ["assay:elisa"],
}
_PEPTIDES = ["AVLIMFWAVL", "LIVAMWFLIV", "DESNGDESNG", "EDNSGEDDSG", "KRHQKKRHQK", "RKKHQRKRHK"]
_INLINE_INPUTS = {"peptides": {"text": "".join(f">p{n}\n{letters}\n" for n, letters in enumerate(_PEPTIDES, 1))}}
"""For the examples that name data of which there is no sample."""

EARLIER_JOB = "EXAMPLE:"
"""Before the name of an example, it stands for that one's finished job. The page at `/docs` fills in the id."""

BATCHES: Examples = {"two jobs": {"jobs": [_INLINE_JOB, _INLINE_JOB | {"seed": 1}], "external_id": "run-4"}}
LATER_MODELS: Examples = {"a clustering": {"name": "subtypes", "job": f"{EARLIER_JOB}cluster"}}


def jobs() -> tuple[Examples, Examples]:
    """Those that need nothing stored, the main kind's first, and those that build on one of them.

    A kind that needs an archive of structures has none.
    """
    first, later = Examples(), Examples()
    at_hand = {*samples.names(), *_INLINE_INPUTS}
    for kind in sorted(KINDS, key=lambda kind: kind != "consensus"):
        example = KINDS[kind].example
        datasets = {name: example[name] for name in dataset_fields(kind) if name in example}
        if not all(at_hand.issuperset([given] if isinstance(given, str) else given) for given in datasets.values()):
            continue
        inline = {name: _INLINE_INPUTS[str(given)] for name, given in datasets.items() if str(given) in _INLINE_INPUTS}
        earlier = {name: _as_earlier_jobs(example[name]) for name in JOB_FIELDS if name in example}
        (later if earlier else first)[kind] = {"kind": kind, **example, **inline, **earlier}
    return first | {"inline table": _INLINE_JOB}, later


def _as_earlier_jobs(kinds: str | list[str]) -> str | list[str]:
    return EARLIER_JOB + kinds if isinstance(kinds, str) else [EARLIER_JOB + kind for kind in kinds]
