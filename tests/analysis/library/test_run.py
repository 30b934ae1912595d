"""`consensa.run` and `consensa.read`: their inputs, their errors, and what they leave as it was."""

import gc
import gzip
import os
import signal
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_info, threadpool_limits

import consensa
from consensa import Assign, Characterize, Cluster, ConsensaError, Consensus, EncodeSequences, InvalidInput, Pick
from testbed.data import planted
from testbed.requests import refusal
from tests.support.examples.encode_sequences import peptides
from tests.support.proteins import files_of, protein

VALUES, PLANTED = planted((20, 15, 10), 6, separation=8)
FRAME = pd.DataFrame(VALUES, pd.Index([f"s{n}" for n in range(45)], name="id")).add_prefix("x")


def clusters(data):
    return consensa.run(Cluster(dataset=data, k=3)).clusters


def test_every_form_of_one_table_gives_one_answer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my data").mkdir()
    FRAME.to_csv("plain.csv")
    FRAME.to_csv("my data/table.tsv", sep="\t")
    FRAME.T.to_csv("turned.csv")
    forms = [
        FRAME,
        pl.read_csv("plain.csv"),
        np.asfortranarray(VALUES),
        VALUES.tolist(),
        "plain.csv",
        "my data/table.tsv",
        tmp_path / "plain.csv",
        consensa.read("turned.csv", items="columns"),
        consensa.read(FRAME).id,
    ]
    expected = clusters(VALUES)
    assert adjusted_rand_score(expected, PLANTED) == 1
    assert [clusters(form) for form in forms] == [expected] * len(forms)
    assert consensa.run({"kind": "cluster", "dataset": FRAME, "k": 3}).clusters == expected
    assert consensa.run(Cluster(dataset="wine", k=3).model_copy(update={"dataset": FRAME})).clusters == expected


def test_a_frame_is_understood_as_the_server_understands_it(local):
    frame = FRAME.assign(group=[f"g{label}" for label in PLANTED])
    here, there = consensa.read(frame), local.upload(frame)
    shared = set(type(here).model_fields) - {"id", "created_at"}
    assert here.model_dump(include=shared) == there.model_dump(include=shared)


def test_what_was_read_is_a_copy():
    values = VALUES.copy()
    table = consensa.read(values)
    values[:] = 0
    assert clusters(table) == clusters(VALUES)


def test_a_compressed_file_is_not_unpacked_in_its_own_folder(tmp_path):
    path = tmp_path / "table.csv.gz"
    path.write_bytes(gzip.compress(FRAME.to_csv().encode()))
    os.utime(tmp_path, (0, 0))
    assert consensa.read(path).n_items == 45
    assert tmp_path.stat().st_mtime == 0


def test_a_folder_of_proteins_and_a_pipe_are_read(tmp_path):
    (tmp_path / "proteins").mkdir()
    for name, content in files_of({"a": protein(0), "b": protein(1)}).items():
        (tmp_path / "proteins" / name.rpartition("/")[2]).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
    assert consensa.read(tmp_path / "proteins").first_ids == ["a", "b"]
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        pool.submit((tmp_path / "pipe").write_text, FRAME.to_csv())
        assert consensa.read(tmp_path / "pipe").n_items == 45


def test_results_chain():
    model = consensa.run(Consensus(dataset=FRAME, algorithm="hierarchical", resamples=30))
    assert consensa.run(Assign(dataset=FRAME.iloc[::-1], model=model)).clusters == model.clusters[::-1]
    groups = pd.DataFrame({"group": [f"g{label}" for label in PLANTED]}, FRAME.index)
    associations = consensa.run(Characterize(job=model, annotations=groups)).table("associations")
    assert associations["p_value"].max() < 1e-4
    picked = consensa.run(Pick(job=model.provenance.job, dataset=FRAME, count=3))
    assert (picked.n_clusters, picked.clusters_picked) == (3, 3)
    assert len(picked.provenance.inputs) == 1
    assert picked.provenance.inputs[0].id == model.provenance.inputs[0].id


def test_a_sorted_frames_row_numbers_are_not_joined_to_their_neighbours():
    frame = pd.DataFrame({"x": np.arange(12.0) ** 2, "y": np.arange(12.0) % 5})
    result = consensa.run(Cluster(dataset=frame, k=2))
    arms = pd.DataFrame({"arm": list("ab") * 6}).sort_values("arm")
    with pytest.raises(InvalidInput, match="one from 1 and the other from 0"):
        consensa.run(Characterize(job=result, annotations=arms))
    assert not consensa.run(
        Characterize(job=result, annotations=arms.set_axis(arms.index + 1))
    ).mismatches.without_items


def test_a_dataset_that_a_job_made_outlives_its_result(tmp_path):
    path = tmp_path / "peptides.fasta"
    path.write_text("".join(f">{id}\n{letters}\n" for id, letters in peptides().items()))
    encoded = consensa.run(EncodeSequences(dataset=path)).dataset
    gc.collect()
    assert len(clusters(encoded)) == 60


def test_a_dropped_result_frees_its_data():
    result = consensa.run(Cluster(dataset=VALUES, k=3))
    result.table()
    storage = weakref.ref(result.provenance.job.source)
    del result
    gc.collect()
    assert storage() is None


@pytest.mark.parametrize(
    ("text", "parameters"),
    [
        (FRAME.to_csv(), {"k": 100}),
        (FRAME.to_csv(), {"k": 3, "metric": "jaccard"}),
        (FRAME.to_csv(), {"k": 3, "colour": "red"}),
        (FRAME.to_csv(), {"kind": "nonsense"}),
        (FRAME.mask(FRAME > 5).to_csv(), {"k": 3, "preprocess": {"impute": "none"}}),
        ("id,x,y\n", {"k": 2}),
    ],
    ids=["k", "metric", "unknown", "kind", "missing", "empty"],
)
def test_bad_input_gets_the_servers_error(embedded, tmp_path, text, parameters):
    (tmp_path / "inline.csv").write_text(text)
    request = {"kind": "cluster", **parameters}
    with pytest.raises(ConsensaError) as error:
        consensa.run(request | {"dataset": tmp_path / "inline.csv"})
    answer = embedded.http().post("/v1/jobs", json=request | {"dataset": {"text": text}})
    assert (error.value.status, error.value.code) == refusal(answer)
    assert error.value.detail == answer.json()["detail"]


def test_a_missing_file_and_an_unknown_option_are_named():
    with pytest.raises(consensa.NotFound, match=r"'absent\.csv' is neither a file nor a sample"):
        clusters("absent.csv")
    with pytest.raises(InvalidInput, match="`itmes`: No such parameter"):
        consensa.read(FRAME, itmes="rows")


def test_an_empty_path_is_not_the_working_folder():
    with pytest.raises(InvalidInput, match="path to read is empty"):
        consensa.read("")


def test_a_question_about_the_reading_says_where_to_answer_it():
    tall = np.random.default_rng(0).normal(size=(2000, 10))
    with pytest.raises(InvalidInput, match=r"consensa\.read\(data, items=") as error:
        consensa.run(Consensus(dataset=tall))
    assert error.value.code == "ambiguous_orientation"


def test_the_servers_limits_hold(monkeypatch):
    monkeypatch.setenv("CONSENSA_MEMORY_LIMIT", "1kB")
    with pytest.raises(InvalidInput, match="CONSENSA_MEMORY_LIMIT"):
        clusters(VALUES)


def test_neither_side_takes_the_others_inputs(embedded, local, tmp_path):
    FRAME.to_csv(tmp_path / "table.csv")
    answer = embedded.http().post("/v1/jobs", json={"kind": "cluster", "dataset": str(tmp_path / "table.csv"), "k": 3})
    assert refusal(answer) == (422, "invalid_parameter")
    with pytest.raises(InvalidInput, match=r"Client\.upload"):
        local.run(Cluster(dataset=FRAME, k=3))
    remote = local.run(Cluster(dataset=local.upload(FRAME), k=3))
    with pytest.raises(consensa.NotFound, match=r"Client\.run"):
        consensa.run(Characterize(job=remote))


def test_progress_goes_to_a_function_or_a_bar_or_nowhere(capsys):
    spec, jobs = Consensus(dataset=VALUES, resamples=20), []
    consensa.run(spec, progress=jobs.append)
    consensa.run(spec, progress=False)
    assert capsys.readouterr() == ("", "")
    assert "Resampling" in [job.stage for job in jobs]
    assert [job.progress for job in jobs] == sorted(job.progress for job in jobs)
    consensa.run(spec, progress=True)
    assert "100% succeeded" in capsys.readouterr().err


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_blas_has_one_thread_within_and_its_own_afterwards():
    within = set()

    def cluster(k):
        consensa.run(Cluster(dataset=VALUES, k=k), progress=lambda _: within.update(blas_threads()))

    before = blas_threads()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(cluster, range(2, 8)))
    assert blas_threads() == before
    with threadpool_limits(3):
        cluster(3)
        with pytest.raises(InvalidInput):
            cluster(100)
        assert (within, blas_threads()) == ({1}, {3})


def python(script):
    return subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_it_loads_no_server_writes_nothing_and_leaves_other_libraries_alone(tmp_path):
    script = f"""
import os, sys, matplotlib
os.chdir({str(tmp_path)!r})
os.environ["CONSENSA_DATA_DIR"] = "data"
import consensa
matplotlib.rcParams["font.size"] = 30
before = matplotlib.rcParams.copy()
assert b"30px" not in consensa.run(consensa.Consensus(dataset="wine", resamples=20)).figure().svg
assert matplotlib.rcParams.copy() == before
consensa.run(consensa.Cluster(dataset="drugs", k=3))
from rdkit import Chem
Chem.MolFromSmiles("mine")
print(*sys.modules)
"""
    loaded, errors = python(script).communicate()
    assert "mine" in errors, errors
    assert not {"sqlalchemy", "fastapi", "celery", "httpx", "consensa_store"} & set(loaded.split())
    assert not list(tmp_path.iterdir())


def test_ctrl_c_stops_a_long_job_and_the_next_one_runs():
    script = """
import signal, numpy as np, consensa
signal.signal(signal.SIGINT, signal.default_int_handler)
values = np.random.default_rng(0).normal(size=(600, 20))
endless = consensa.Consensus(dataset=values, algorithm="kmeans", k=[9], restarts=100, resamples=100_000)
try:
    consensa.run(endless, progress=lambda job: job.progress > 0.05 and job.stage == "Resampling" and print(flush=True))
except KeyboardInterrupt:
    print(consensa.run(consensa.Consensus(dataset=values, resamples=5)).n_items)
"""
    child = python(script)
    try:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        output, errors = child.communicate(timeout=200)
    finally:
        child.kill()
    assert output.split() == ["600"], errors


def test_a_forked_process_is_told_why_it_cannot_run_jobs_and_does_not_hang():
    script = """
import multiprocessing, consensa
consensa.read("wine")
multiprocessing.get_context("fork").Process(target=consensa.read, args=["wine"]).start()
"""
    assert "'spawn' method" in python(script).communicate(timeout=200)[1]


def test_the_long_lists_of_a_large_result_are_those_that_its_json_gives():
    values = planted([8000, 4000], 3, 6)[0]
    values[0] = 1000
    result = consensa.run(consensa.Consensus(dataset=consensa.read(values, items="rows"), k=[2, 3], resamples=12))
    assert result.item_consensus[0] is None
    assert len(result.at(3).core) == len(result.ids) == 12_000
    assert result.model_dump() == type(result).model_validate_json(result.model_dump_json()).model_dump()
