"""Keep a small database that this version wrote, and what the API said of it, for later versions to open.

Run it once for each release, in that release's checkout: `python -m tests.releases.make`. It writes VERSION.tar.xz
beside itself. `contents.py` says what it holds.
"""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

from consensa import __version__
from consensa.jobs import Envelope
from consensa.kinds import parse_spec
from consensa_store.database import in_project
from consensa_store.settings import Settings
from consensa_store.submission import JobRequest, Submitter
from testbed.requests import small
from testbed.servers import Deployment
from tests.releases import contents

PROJECT = "lab"
LONGEST_FILE = 20_000
"""Characters. Longer ones, such as large matrices, would swell the repository."""


def record(client, http, jobs):
    """The API's answers by path: every resource and result, and the text of each table and text file."""
    things = {"datasets": client.datasets(), "jobs": client.jobs(), "batches": client.batches()}
    paths = [f"/v1/{route}/{thing.id}" for route, every in things.items() for thing in every]
    named = {"models": client.models(), "recipes": client.recipes()}
    paths += [f"/v1/{route}/{thing.name}@{thing.version}" for route, every in named.items() for thing in every]
    paths += [f"/v1/files/{dataset.file}" for dataset in client.datasets() if dataset.file]
    answers = {path: http.get(path).raise_for_status().json() for path in [*paths, "/v1/callbacks/secret"]}
    for job in jobs.values():
        result = answers[f"/v1/jobs/{job}/result"] = http.get(f"/v1/jobs/{job}/result").json()
        for name in (file["name"] for file in result["files"]):
            if not name.endswith((".svg", ".png", ".xlsx", ".json", ".npy", ".npz", ".gz", ".zip")):
                path = f"/v1/jobs/{job}/files/{name}"
                text = http.get(path).raise_for_status().text
                if len(text) <= LONGEST_FILE:
                    answers[path] = text
    return answers


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main():
    with Deployment() as server:
        key = server.new_key(PROJECT)
        client, http = server.client(key), server.http(key)
        data = contents.upload_every_type(client) | contents.upload_studies(client)
        jobs = contents.run_every_kind(client, data)
        contents.run_every_form_of_model(jobs, data)
        contents.save_by_name(client, data, jobs, server.folder)
        contents.end_in_other_ways(client, data)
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
