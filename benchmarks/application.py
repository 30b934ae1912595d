"""The application in Chromium: from a file to its answer, and the pages of a large table and of a large project."""

import argparse
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.harness import header, row, seconds, timed
from consensa.ids import new_id
from consensa_store import tables
from testbed.data import SHARED_DATA, planted
from testbed.servers import Deployment

REPEATS = 5


def from_file_to_answer(page, url, path):
    """Seconds until the file can be run, and until the answer stands. Under a new name, it is read anew."""
    copy = shutil.copy(path, Path(tempfile.mkdtemp(dir=path.parent), f"{time.time_ns()}-{path.name}"))
    page.goto(f"{url}/#/")
    page.get_by_role("button", name="Choose a file").wait_for()
    began = time.perf_counter()
    page.set_input_files("input[type=file]", copy)
    appears(page, ".grid")
    shown = time.perf_counter()
    page.get_by_role("button", name="Find clusters").click()
    appears(page, ".answer dd")
    return shown - began, time.perf_counter() - began


def appears(page, selector):
    """Playwright's own waiting looks only every half second."""
    page.wait_for_function("selector => document.querySelector(selector)", arg=selector, polling=10)


def page_time(page, url, path, selector):
    """The median seconds from an empty tab to the page."""

    def load():
        page.goto(f"{url}/#/{path}", wait_until="commit")
        appears(page, selector)

    times = []
    for _ in range(REPEATS):
        page.goto("about:blank")
        times.append(timed(load)[0])
    return statistics.median(times)


def write_table(path, n_samples, n_genes):
    values, _ = planted((n_samples // 5,) * 5, n_genes, seed=0)
    with path.open("w") as file:
        print("sample", *(f"gene{n}" for n in range(n_genes)), sep=",", file=file)
        for n, sample in enumerate(np.round(values, 3).tolist()):
            print(f"s{n}", *sample, sep=",", file=file)


def copy_job(deployment, id, count):
    """Fill the project with older copies of a finished job's rows."""
    with deployment.engine.begin() as db:
        job = db.execute(tables.jobs.select().filter_by(id=id)).mappings().one()
        ids = [new_id("job") for _ in range(count)]
        own = ({"id": id, "external_id": f"plate-{n}", "created_at": 1e9 + n} for n, id in enumerate(ids))
        db.execute(tables.jobs.insert(), [{**job, "idempotency_key": None, **fields} for fields in own])
        db.execute(tables.job_inputs.insert(), [{"job_id": id, "input_id": job["spec"]["dataset"]} for id in ids])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=100_000)
    parser.add_argument("--production", action="store_true", help="on Postgres, with a Celery worker")
    arguments = parser.parse_args()
    n_jobs = arguments.jobs
    with Deployment(arguments.production) as deployment, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page, url = browser.new_context(bypass_csp=True).new_page(), deployment.url  # `appears` evaluates a script.
        if deployment.key:
            page.request.post(f"{url}/v1/session", headers={"Authorization": f"Bearer {deployment.key}"})
        page.set_default_timeout(200_000)
        golub = Path(shutil.copy(SHARED_DATA / "expression/leukemia_golub.tsv.gz", deployment.folder))
        write_table(large := deployment.folder / "cohort.csv", 5000, 1000)
        header("page", "time")
        for name, path, repeats in (("72 × 7,129", golub, REPEATS), ("5,000 × 1,000", large, 1)):
            runs = []
            for _ in range(1 + repeats):
                runs.append(from_file_to_answer(page, url, path))
                appears(page, "figure:not(.drawing)")
            preview, answer = map(statistics.median, zip(*runs[1:], strict=True))
            row(f"{name}: from the file to its preview", seconds(preview))
            row(f"{name}: from the file to the answer", seconds(answer))
        job = next(deployment.client().jobs())
        row("5,000 samples: the result", seconds(page_time(page, url, f"jobs/{job.id}", ".answer dd")))
        copy_job(deployment, job.id, n_jobs)
        pages = {
            "the start": ("", ".list td"),
            "the list": ("jobs", ".list td"),
            "a search that finds the oldest": ("jobs?q=plate-0", ".list td"),
            "a search that finds them all, by their file": ("jobs?q=cohort", ".list td"),
            "their dataset, with its jobs": (f"datasets/{job.spec['dataset']}", ".list td"),
        }
        for name, (path, selector) in pages.items():
            row(f"{n_jobs:,} jobs: {name}", seconds(page_time(page, url, path, selector)))


if __name__ == "__main__":
    main()
