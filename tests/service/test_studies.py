"""Views, batches, NMF and mixed tables through HTTP, the client and the command line."""

import json
import subprocess

import numpy as np
import pytest

import consensa
from consensa import Assign, Characterize, Cluster, Conflict, Consensus, InvalidInput
from consensa_store import retention
from testbed.servers import CONSENSA, clean_environment
from testbed.studies import batched, omics, patients

LABELS = np.arange(36) % 3
VIEWS = {name: view for name, view in omics(LABELS, width=120).items() if name != "mutations"}
YEAR = 365 * 86_400


def test_a_saved_model_of_views_keeps_every_one_of_them(deployment, key):
    lab = deployment.client(key)
    views = {name: lab.upload(view).id for name, view in VIEWS.items()}
    result = lab.run(Cluster(views=views, k=3))
    assert [record.id for record in result.provenance.inputs] == list(views.values())
    for id in views.values():
        with pytest.raises(Conflict, match="in use"):
            lab.delete(id)
    saved = lab.save_model("joint", result)
    deployment.sql(f"UPDATE jobs SET finished_at = finished_at - {YEAR} WHERE id = :id", id=saved.job)
    for id in views.values():
        deployment.sql(f"UPDATE datasets SET created_at = created_at - {YEAR} WHERE id = :id", id=id)
        with pytest.raises(Conflict, match="joint@1"):
            lab.delete(id, cascade=True)
    retention.expire(deployment.engine, YEAR / 2)
    assert lab.run(Assign(model="joint", views={"rna": views["rna"]})).clusters == result.clusters
    others = {name: lab.upload(view[::-1].rename(index="new {}".format)).id for name, view in VIEWS.items()}
    changes = lab.save_model("joint", lab.run(Cluster(views=others, k=3))).changes
    assert (changes.matched_by, changes.n_moved, changes.added) == ("placement", 0, [])


def test_views_may_be_inline_and_go_with_their_job(embedded):
    lab = embedded.client(embedded.new_project())
    inline = {name: {"text": view.to_csv(index_label="id")} for name, view in VIEWS.items()}
    result = lab.run({"kind": "consensus", "views": inline})
    assert result.clusters == consensa.run(Consensus(views=VIEWS)).clusters
    assert {marker.view for marker in lab.run(Characterize(job=result)).markers} == set(VIEWS)
    lab.delete(result, cascade=True)
    assert list(lab.datasets()) == []


@pytest.mark.parametrize(
    ("table", "fields"),
    [
        (batched([18, 18], LABELS, features=120), {"preprocess": {"batch": "batch"}}),
        (VIEWS["rna"], {"algorithm": "nmf"}),
        (patients(LABELS), {"metric": "gower"}),
    ],
    ids=["batch", "nmf", "gower"],
)
def test_a_stored_model_answers_as_the_librarys_does(local, table, fields, tmp_path):
    dataset, here = local.upload(table), consensa.run(Cluster(dataset=table, k=3, **fields))
    stored = local.run(Cluster(dataset=dataset, k=3, **fields))
    expected = consensa.run(Assign(model=here, dataset=table))
    assert local.run(Assign(model=stored, dataset=dataset)).confidence == expected.confidence
    assert local.download(stored, "report.html", tmp_path).stat().st_size


def test_the_command_takes_views_by_name(tmp_path):
    def run(*arguments):
        environment = clean_environment(data_dir=tmp_path / "data")
        done = subprocess.run([*CONSENSA, "run", *arguments], cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return json.loads((tmp_path / arguments[-1] / "result.json").read_text())

    for name, view in VIEWS.items():
        view.T.to_csv(tmp_path / f"{name}.tsv", sep="\t", index_label="feature")
    flags = ["--items", "columns", "--out"]
    joint = run("cluster", "--views", "expression=rna.tsv", "protein.tsv", "--k", "3", *flags, "joint")
    assert [(view["name"], view["n_items"]) for view in joint["views"]] == [("expression", 36), ("protein", 36)]
    placed = run("assign", "--model", "joint", "--views", "expression=rna.tsv", *flags, "placed")
    assert placed["clusters"] == joint["clusters"]


def test_a_recipe_reads_views_as_its_job_did(embedded):
    lab = embedded.client(embedded.new_project())
    texts = {name: {"text": view.T.to_csv(index_label="feature")} for name, view in VIEWS.items()}
    job = lab.run({"kind": "cluster", "k": 3, "views": {name: texts[name] | {"items": "columns"} for name in texts}})
    assert lab.save_recipe("joint", job=job.provenance.job).reading["items"] == "columns"
    assert lab.run({"views": texts}, recipe="joint").clusters == job.clusters
    with pytest.raises(InvalidInput, match="without the recipe's 'items'"):
        lab.run({"views": {name: lab.upload(view).id for name, view in VIEWS.items()}}, recipe="joint")


def test_a_recipe_does_not_lose_its_jobs_list_of_features_unnoticed(embedded, tmp_path):
    lab, table = embedded.client(embedded.new_project()), VIEWS["rna"]
    (tmp_path / "genes.txt").write_text("\n".join(table.columns[:30]))
    genes = lab.upload(tmp_path / "genes.txt", type="gene_sets")
    job = lab.run(Cluster(dataset=lab.upload(table), feature_list=genes, k=3)).provenance.job
    with pytest.raises(InvalidInput, match="`feature_list`"):
        lab.save_recipe("panel", job=job)
    lab.save_recipe("panel", job=job, parameters={"features": list(table.columns[:30])})
    assert lab.run({"dataset": lab.upload(table).id}, recipe="panel").preprocessing.n_features <= 30
