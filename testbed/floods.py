"""Heavy work with which one project can press on the service."""

import itertools
import json

from sqlalchemy import insert, select

from consensa.ids import new_id
from consensa_store.tables import chunks, job_inputs, jobs

_RINGS = ("c1ccccc1", "c1ccncc1", "C1CCNCC1", "c1ccc2ccccc2c1", "C1CCOC1", "c1ccsc1")
_LINKS = ("C", "CC", "C(=O)N", "O", "N(C)", "S(=O)(=O)", "C(F)", "OCC")


def smiles_file(size, name="m"):
    """About so many bytes of drug-sized molecules, which take far longer to read than numbers."""
    shapes = itertools.cycle(itertools.product(_RINGS, _LINKS, _LINKS, _RINGS, _LINKS, _RINGS))
    return "".join(f"{''.join(shape)} {name}{n}\n" for n, shape in zip(range(size // 48), shapes, strict=False))


def inline_rows(size):
    """The body of a job whose inline table has about so many bytes."""
    rows = [["id", *"abcdefghi"], *[["s", *range(9)]] * (size // 24)]
    return json.dumps({"kind": "cluster", "dataset": {"rows": rows}}, separators=(",", ":")).encode()


def copy_job(deployment, job_id, count):
    """Store copies of a finished job, each with its input and a result, far faster than they could be run."""
    with deployment.engine.connect() as db:
        job = db.execute(select(jobs).filter_by(id=job_id)).one()._asdict()
        for start in range(0, count, 5000):
            ids = [new_id("job") for _ in range(min(5000, count - start))]
            db.execute(insert(jobs), [job | {"id": id} for id in ids])
            db.execute(insert(job_inputs), [{"job_id": id, "input_id": job["spec"]["dataset"]} for id in ids])
            db.execute(insert(chunks), [{"owner": id, "name": "result", "position": 0, "data": b"{}"} for id in ids])
            db.commit()
