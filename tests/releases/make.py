"""Keep a small database that this version wrote, and what the API said of it, for later versions to open.

Run it once for each release, in that release's checkout: `python -m tests.releases.make`. It writes VERSION.tar.xz
beside itself. The data is made up here, or is a built-in sample.
"""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from consensa import __version__
from consensa.jobs import Envelope
from consensa.kinds import KINDS, parse_spec
from consensa_store.database import in_project
from consensa_store.settings import Settings
from consensa_store.submission import JobRequest, Submitter
from testbed.data import planted, upload_fasta, upload_file
from testbed.requests import TABLE, small
from testbed.servers import Deployment
from tests.support import proteins
from tests.support.examples.encode_sequences import peptides
from tests.support.examples.pleiotropy import conditions, uploaded

PROJECT = "lab"
ENDLESS = {"algorithm": "kmeans", "restarts": 1000, "resamples": 50_000}


def upload_every_type(client):
    """Dataset ids by name."""
    rng, (values, labels) = np.random.default_rng(0), planted([22, 16, 10], 8)
    ids = pd.Index([f"{n:03}" for n in range(len(values))], name="id")
    table = pd.DataFrame(values.round(3), ids).add_prefix("x").assign(label=np.where(labels == 2, "rare", "common"))
    table.iloc[3, 2] = np.nan
    clinical = {"os_months": rng.exponential(10 + 10 * labels).round(1), "os_status": rng.integers(0, 2, len(ids))}
    clinical |= {"age": rng.integers(30, 80, len(ids)), "site": rng.choice(["Zürich", "Lyon"], len(ids))}
    noisy = {f"run{n}": np.where(rng.random(len(ids)) < 0.1, 0, labels) for n in range(4)}
    frames = {
        "table": table,
        "distances": pd.DataFrame(cdist(values, values), ids, ids),
        "annotations": pd.DataFrame(clinical, ids),
        "partitions": pd.DataFrame(noisy, ids),
    }
    made = {
        type: upload_file(client, frame.to_csv(), f"{type}.csv", type=type, external_id=type, tags=["kept"])
        for type, frame in frames.items()
    }
    chains = proteins.files_of({f"p{seed}": proteins.protein(seed, 40, 30) for seed in range(3)})
    made |= {"proteins": proteins.upload(client, chains), "sequences": upload_fasta(client, peptides(5))}
    made |= {"molecules": client.sample("drugs"), "residues": client.sample("amino-acids")}
    return {name: dataset.id for name, dataset in made.items()}


def run_every_kind(client, data):
    """Job ids by name."""
    jobs = {}

    def run(name, dataset=None, **fields):
        source = {"dataset": data[dataset]} if dataset else {}
        request = {"kind": name.partition("/")[0], **source, **fields}
        jobs[name] = client.run(request, external_id=name, tags=["kept"]).provenance.job

    quick = {"k": [2, 3], "resamples": 40}
    run("consensus", "table", **quick, rcsi=True, preprocess={"scale": "zscore", "top_features": 6})
    run("consensus/sampled", "table", **quick, algorithm="kmeans", route="sampled", preprocess={"pca": 3})
    run("consensus/molecules", "molecules", **quick, null_references=0)
    run("consensus/distances", "distances", **quick, algorithm="pam")
    run("cluster", "table", k=3, branch_support=True, resamples=20, annotations=data["annotations"])
    run("cluster/gmm", "table", k=[2, 3], algorithm="gmm")
    run("cluster/butina", "molecules", algorithm="butina", max_distance=0.7)
    run("explore", "table")
    run("characterize", job=jobs["consensus"], annotations=data["annotations"])
    run("assign", "table", model=jobs["consensus"])
    run("linkage_grid", "table", k=[2, 3, 4])
    run("pleiotropy", datasets=uploaded(client, conditions(40)))
    run("ensemble", "table", k=3)
    run("ensemble/molecules", "molecules", k=4)
    run("ensemble/partitions", "partitions", k=3)
    run("pick", "molecules", count=6, max_distance=0.7)
    run("compare_descriptors", sets=["z-scales-3", "vhse", "blosum"], count=2)
    run("derive_descriptors", "residues", properties=12)
    run("encode_sequences", "sequences", descriptors="z-scales-3", method="acc")
    run("undersample", "table", ratio=1, compare=True, folds=2)
    run("contact_model", "proteins", hidden=4, compare=True, folds=2)
    run("contact_map", "proteins", model=jobs["contact_model"])
    assert set(KINDS) <= set(jobs)
    return jobs


def end_in_other_ways(client, data):
    """A batch with an inline table and a refusal, a job that fails as it runs, and one that is cancelled."""
    client.batch(client.submit_batch([small({"text": TABLE}), small(data["table"], k=[99])], key="plate-1"), wait=60)
    failed = client.submit({"kind": "pick", "dataset": data["molecules"], "include": ["no such drug"]})
    assert client.wait(failed).state == "failed"
    assert client.cancel(client.submit(small(data["table"], **ENDLESS))).finished


def record(client, http, jobs):
    """The API's answers by path: every resource, result, table and text file."""
    things = {"datasets": client.datasets(), "jobs": client.jobs(), "batches": client.batches()}
    paths = [f"/v1/{route}/{thing.id}" for route, every in things.items() for thing in every]
    answers = {path: http.get(path).raise_for_status().json() for path in [*paths, "/v1/callbacks/secret"]}
    for job in jobs.values():
        result = answers[f"/v1/jobs/{job}/result"] = http.get(f"/v1/jobs/{job}/result").json()
        for name in (file["name"] for file in result["files"]):
            if not name.endswith((".svg", ".png", ".xlsx", ".json", ".npy", ".gz", ".zip")):
                path = f"/v1/jobs/{job}/files/{name}"
                answers[path] = http.get(path).raise_for_status().text
    return answers


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main():
    with Deployment() as server:
        key = server.new_key(PROJECT)
        client, http = server.client(key), server.http(key)
        data = upload_every_type(client)
        jobs = run_every_kind(client, data)
        end_in_other_ways(client, data)
        answers = record(client, http, jobs)
        server.api.stop()
        with in_project(server.engine, PROJECT) as db:
            fields = small(data["table"])
            queued, _ = Submitter(db, Settings(), PROJECT).submit(JobRequest(fields, Envelope(), parse_spec(fields)))
        # One job keeps the files that were derived. For the rest, a later version must make them from what is stored.
        server.sql("DELETE FROM chunks WHERE name LIKE 'file/%' AND owner != :job", job=jobs["cluster/gmm"])
        with closing(sqlite3.connect(server.folder / "data" / "consensa.db")) as db:
            db.execute("VACUUM INTO ?", [str(server.folder / "consensa.db")])
        known = {"key": key, "datasets": data, "jobs": jobs, "queued": queued, "answers": answers}
        (server.folder / "known.json").write_text(json.dumps(known))
        with tarfile.open(Path(__file__).with_name(f"{__version__}.tar.xz"), "w:xz") as archive:
            for name in ("consensa.db", "known.json"):
                archive.add(server.folder / name, name, filter=anonymous)


if __name__ == "__main__":
    main()
