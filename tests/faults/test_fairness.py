"""The order in which tasks are claimed, on each database. The test plays the slots, so no job is computed."""

from collections import Counter

import pytest

from consensa.ids import new_id
from consensa.tagging import Labels
from consensa_migrations import upgrade
from consensa_store import leases, resources, scheduling, tables
from consensa_store.database import connect
from consensa_store.settings import Settings


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def engine(request, tmp_path_factory):
    url = request.getfixturevalue("production").new_database() if request.param == "postgres" else None
    engine = connect(Settings(database_url=url, broker_url=None, data_dir=tmp_path_factory.mktemp("data")))
    upgrade(engine)
    yield engine
    engine.dispose()


@pytest.fixture
def db(engine):
    with engine.connect() as db:
        yield db


def submit(db, project, name, estimate, count=1, batched=False, actual=None):
    """Jobs that are called `name`, and that take `actual` seconds, or as estimated."""
    job = {"kind": "test", "state": "queued", "progress": 0, "inputs": [], "seconds": estimate, "lost_attempts": 0}
    job["spec"] = {"name": name, "actual": actual or estimate}
    rows = [resources.new_row(new_id("job"), project, Labels()) | job for _ in range(count)]
    resources.insert(db, tables.jobs, rows)
    for together in [rows] if batched else [[row] for row in rows]:
        scheduling.enqueue(db, project, {row["id"]: estimate for row in together}, batched, None)


def run(db, count, lane="any"):
    """The names of the next jobs, as one slot runs them."""
    names = []
    for _ in range(count):
        claim = leases.claim(db, 30, lane)
        scheduling.charge(db, claim.project, lane, claim.spec["actual"])
        leases.succeed(db, claim)
        names.append(claim.spec["name"])
    return names


@pytest.mark.parametrize("newcomer", ["lab", "other lab"])
@pytest.mark.parametrize(("lane", "seconds"), [("small", 0.1), ("any", 1)])
def test_an_older_batch_goes_on_beside_a_newer_one(db, newcomer, lane, seconds):
    submit(db, "lab", "older", seconds, 60, batched=True)
    run(db, 30, lane)
    submit(db, newcomer, "newer", seconds, 60, batched=True)
    assert 9 <= Counter(run(db, 20, lane))["older"] <= 11


@pytest.mark.parametrize("owner", ["lab", "other lab"])
def test_a_batch_and_long_jobs_get_equal_time(db, owner):
    submit(db, "lab", "long", 10, 20)
    submit(db, owner, "batch", 1, 100, batched=True)
    assert 3 <= Counter(run(db, 44))["long"] <= 5


def test_a_wrong_estimate_gains_no_time_from_another_project(db):
    submit(db, "lab", "understated", 1, 50, batched=True, actual=10)
    submit(db, "other lab", "honest", 1, 50, batched=True)
    assert 3 <= Counter(run(db, 44))["understated"] <= 5


def test_a_long_job_comes_up_under_an_endless_stream_of_newer_work(db):
    submit(db, "lab", "first", 3)
    submit(db, "lab", "second", 3)
    names = []
    for _ in range(60):
        submit(db, "lab", "small", 0.1)
        submit(db, "lab", "batch", 0.5, 2, batched=True)
        names += run(db, 2)
    assert "second" in names


def test_slots_that_fall_free_together_are_shared_out(db):
    for project in "ab":
        submit(db, project, project, 1000, 4)
    assert Counter(leases.claim(db, 30, "any").project for _ in range(4)) == {"a": 2, "b": 2}


def test_a_single_small_job_passes_batches_and_another_projects_small_jobs(db):
    submit(db, "lab", "batch", 0.1, 20, batched=True)
    submit(db, "lab", "flood", 1, 20)
    run(db, 3, "small")
    submit(db, "other lab", "single", 0.1)
    assert "single" in run(db, 2, "small")


def test_a_split_job_holds_too_many_slots_only_while_another_project_waits(db):
    submit(db, "lab", "split", 1000)
    scheduling.enqueue_spares(db, "lab", leases.claim(db, 30, "any").job_id, 3)
    leases.claim(db, 30, "any")
    assert not scheduling.holds_too_many(db, "lab")
    submit(db, "other lab", "waiting", 10)
    assert scheduling.holds_too_many(db, "lab")
    assert leases.claim(db, 30, "any").project == "other lab"
