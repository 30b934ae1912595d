import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

from consensa import Client, Consensus, InvalidInput, JobFailed, NotFound, Unauthorized
from consensa.errors import Conflict, Unavailable
from consensa_analysis.data import codec
from consensa_analysis.data.table import Table
from consensa_store import blobs
from testbed.data import planted
from testbed.receiver import receiver
from testbed.requests import TABLE, endless, small
from testbed.servers import free_port

VALUES = planted([6, 6], 3)[0] * [1e-9, 1, 1e9]
IDS = ["007", "1E5", "NA", "=SUM(A1)", "a,b", 'q"', "ü", *"vwxyz"]
FRAME = pd.DataFrame(VALUES, columns=["a", "b", "c"])


@pytest.fixture
def lab(embedded):
    return embedded.client(embedded.new_project())


@pytest.mark.parametrize(
    ("data", "ids"),
    [
        (VALUES, None),
        (np.asfortranarray(VALUES), None),
        (VALUES.tolist(), None),
        (FRAME, None),
        (pd.DataFrame(VALUES), None),
        (FRAME.set_axis(IDS), IDS),
        (FRAME.set_axis(IDS).assign(site="north"), IDS),
        (FRAME.assign(id=IDS)[["id", "a", "b", "c"]], IDS),
        (FRAME.assign(id=IDS).set_axis(range(50, 62)), IDS),
        (FRAME.assign(sample=IDS)[["sample", "a", "b", "c"]], IDS),
        (FRAME.assign(id=range(100, 112))[["id", "a", "b", "c"]], [str(n) for n in range(100, 112)]),
        (FRAME.set_axis(range(100, 112)), [str(n) for n in range(100, 112)]),
        (pl.DataFrame({"id": IDS, **{name: FRAME[name].to_numpy() for name in FRAME}}), IDS),
    ],
)
def test_arrays_and_frames_arrive_exactly_with_their_ids(embedded, lab, data, ids):
    table = codec.load(blobs.stream(embedded.engine, lab.upload(data).id, blobs.DATA), Table)
    assert np.array_equal(table.values, VALUES)
    assert table.ids == (ids or [str(n) for n in range(1, 13)])


def test_tables_come_back_with_their_text_exact(lab, monkeypatch):
    result = lab.run(Consensus(dataset=lab.upload(FRAME.set_axis(IDS)).id, k=2, resamples=20, null_references=0))
    frame = lab.table(result)
    assert (frame["id"].tolist(), frame["cluster"].tolist()) == (IDS, result.clusters)
    monkeypatch.setitem(sys.modules, "pandas", None)
    assert lab.table(result, "assignments.csv")["id"] == IDS


def test_errors_are_typed(embedded, lab, tmp_path):
    dataset = lab.upload(VALUES)
    with pytest.raises(InvalidInput) as error:
        lab.run(small(dataset.id, k=99))
    assert error.value.code == "k_too_large"
    with pytest.raises(Unauthorized):
        embedded.client("csa_wrong").samples()
    result = lab.run(small(dataset.id))
    with pytest.raises(NotFound):
        lab.download(result, "absent.csv", tmp_path)
    assert list(tmp_path.iterdir()) == []
    assert lab.download(result, "assignments.csv", f"{tmp_path}/new/") == tmp_path / "new" / "assignments.csv"
    with pytest.raises(Conflict):
        lab.delete(dataset)
    lab.delete(dataset, cascade=True)
    with pytest.raises(Unavailable), Client(f"http://127.0.0.1:{free_port()}", retry_for=0.3) as nobody:
        nobody.samples()


def test_a_key_may_end_in_a_line_break_and_no_error_shows_a_secret(embedded):
    key = embedded.new_project()
    with Client(f"{embedded.url}\n", f"{key}\r\n") as client:
        assert client.session().key
    with pytest.raises(Unauthorized) as refused:
        Client(embedded.url, f"{key}\n{key}")
    assert key not in str(refused.value)
    with (
        pytest.raises(Unavailable) as silent,
        Client(f"http://me:sesame@127.0.0.1:{free_port()}", retry_for=0) as nobody,
    ):
        nobody.samples()
    assert "sesame" not in str(silent.value)


def test_an_empty_path_does_not_upload_the_working_folder(lab):
    with pytest.raises(InvalidInput, match="empty"):
        lab.upload("")


def test_waiting_shows_progress_and_can_time_out(embedded, capsys):
    client = embedded.client()
    job = client.submit(endless(embedded.http()))
    with pytest.raises(TimeoutError):
        client.wait(job, timeout=0.5, progress=True)
    assert "%" in capsys.readouterr().err
    with pytest.raises(JobFailed, match="cancelled"):
        client.result(client.cancel(job))


def test_a_repeated_request_has_the_same_key_and_the_whole_body():
    with receiver([503, 502, 404]) as server, Client(server.url) as client, pytest.raises(NotFound):
        client.upload([[1, 2], [3, 4]])
    assert [call.event for call in server.calls] == [[[1, 2], [3, 4]]] * 3
    assert len({call.headers["Idempotency-Key"] for call in server.calls}) == 1


def test_an_interrupted_batch_resumes_without_computing_anything_twice(lab):
    specs = [small({"text": TABLE}, seed=seed, k=99 if seed == 3 else 2) for seed in range(12)]
    first = next(lab.run_batch(specs, key="plate 17"))
    ended = {each.job.index: each for each in lab.run_batch(specs, key="plate 17")}
    assert ended[first.job.index] == first
    assert sorted(ended) == list(range(12))
    assert (ended[3].result, ended[3].job.error.code) == (None, "k_too_large")
    assert all(each.result.provenance.seed == index for index, each in ended.items() if index != 3)
    assert len(list(lab.jobs(limit=5))) == 12
    assert [each.job.index for each in lab.batch_results(first.batch, skip=range(11))] == [11]
    assert [job.index for job in lab.retry_batch(first.batch).jobs] == [3]


def test_cancelling_a_batch_ends_all_its_jobs(lab):
    dataset = lab.upload(planted([1000, 1000], 8)[0], items="rows").id
    batch = lab.submit_batch([Consensus(dataset=dataset, resamples=50_000)] * 3)
    lab.cancel_batch(batch)
    assert [lab.wait(job.id).state for job in batch.jobs] == ["cancelled"] * 3


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("consensa", "numpy pandas sqlalchemy fastapi"),
        ("consensa_service.api.app", "numba rdkit matplotlib celery prometheus_client alembic"),
    ],
)
def test_little_is_imported(module, absent):
    loaded = subprocess.check_output([sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], text=True)
    assert set(absent.split()).isdisjoint(loaded.split())
