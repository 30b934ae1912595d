"""The examples of the OpenAPI document."""

from typing import Any

from consensa.kinds import KINDS
from consensa.spec_fields import dataset_fields, job_fields

Examples = dict[str, dict[str, Any]]
"""OpenAPI's example objects, by name."""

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

_EARLIER_JOB = "EXAMPLE:"
_AFTER_A_JOB = (
    f"`{_EARLIER_JOB}NAME` stands for the id of a finished job. "
    "*Execute* first runs the example NAME of `POST /v1/jobs`, and fills in its id."
)
_AFTER_AN_UPLOAD = (
    "This needs files of your own. Send a zip of protein files to `POST /v1/datasets` with `type=proteins`, and put "
    "the id that it answers with in place of `PROTEINS`. A `model` is the id of a finished `contact_model` job."
)

BATCHES: Examples = {"two jobs": {"value": {"jobs": [_INLINE_JOB, _INLINE_JOB | {"seed": 1}], "external_id": "run-4"}}}
LATER_MODELS: Examples = {
    "a clustering": {"description": _AFTER_A_JOB, "value": {"name": "subtypes", "job": f"{_EARLIER_JOB}cluster"}}
}


def jobs() -> tuple[Examples, Examples]:
    """Those that need nothing stored, the main kind's first, and those that need an earlier job or an upload."""
    first, later = Examples(), Examples()
    for kind in sorted(KINDS, key=lambda kind: kind != "consensus"):
        example = {"kind": kind, **KINDS[kind].example}
        if example.get("dataset") == "PROTEINS":  # An archive cannot be sent inline.
            later[kind] = {"description": _AFTER_AN_UPLOAD, "value": example}
            continue
        for name in dataset_fields(kind):
            if isinstance(example.get(name), str):
                example[name] = _INLINE_INPUTS.get(example[name], example[name])
        if earlier := {name: _as_earlier_jobs(example[name]) for name in job_fields(kind) if name in example}:
            later[kind] = {"description": _AFTER_A_JOB, "value": example | earlier}
        else:
            first[kind] = {"value": example}
    return first | {"inline table": {"value": _INLINE_JOB}}, later


def _as_earlier_jobs(kinds: str | list[str]) -> str | list[str]:
    return _EARLIER_JOB + kinds if isinstance(kinds, str) else [_EARLIER_JOB + kind for kind in kinds]
