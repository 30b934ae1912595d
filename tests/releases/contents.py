"""What a release's database holds: every type of dataset, kind of job and form of model. All of it is made up here,
or is a built-in sample.
"""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from consensa.kinds import KINDS
from testbed import cells, studies, subtypes
from testbed.data import planted, upload_fasta, upload_file
from testbed.requests import TABLE, small
from tests.support import proteins
from tests.support.examples.encode_sequences import peptides
from tests.support.examples.pleiotropy import conditions, uploaded

ENDLESS = {"algorithm": "kmeans", "restarts": 1000, "resamples": 50_000}
QUICK = {"k": [2, 3], "resamples": 40}


class Jobs(dict):
    """Job ids by name. A name is a kind, or a kind and a word after a slash."""

    def __init__(self, client, data):
        self._client, self._data = client, data

    def run(self, name, dataset=None, **fields):
        source = {"dataset": self._data[dataset]} if dataset else {}
        request = {"kind": name.partition("/")[0], **source, **fields}
        self[name] = self._client.run(request, external_id=name, tags=["kept"]).provenance.job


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


def upload_studies(client):
    """Dataset ids by name. Those named `NAME/new` hold further items of the same study."""
    rng, labels = np.random.default_rng(0), np.arange(60) % 3
    tables = {
        "nested": subtypes.nested(rng, 90, 120)[0].round(2),
        "batches": studies.batched([30, 30], labels, features=120).round(2),
        "patients": studies.patients(labels),
        "many": studies.frame_of(planted([1000, 600, 30], 4, separation=8)[0].round(2)),
    }
    tables |= {name: view.round(3) for name, view in studies.omics(labels, width=120).items()}
    made = {}
    for name, table in tables.items():
        is_new = np.arange(len(table)) % 10 == 0
        made[name] = client.upload(table[~is_new], items="rows")
        made[f"{name}/new"] = client.upload(table[is_new], items="rows")
    counts = cells.cell_counts(220, 600, shares=(1, 1, 1), depth=300)[0]
    made |= {"cells": client.upload(counts[:200]), "cells/new": client.upload(counts[200:])}
    sets = "".join(f"set{n}\tna\t" + "\t".join(f"g{gene}" for gene in range(n, n + 20)) + "\n" for n in (0, 20, 60))
    made["gene_sets"] = upload_file(client, sets, "sets.gmt")
    return {name: dataset.id for name, dataset in made.items()}


def run_every_kind(client, data):
    jobs = Jobs(client, data)
    run = jobs.run
    run("consensus", "table", **QUICK, rcsi=True, preprocess={"scale": "zscore", "top_features": 6})
    run("consensus/sampled", "table", **QUICK, algorithm="kmeans", route="sampled", preprocess={"pca": 3})
    run("consensus/molecules", "molecules", **QUICK, null_references=0)
    run("consensus/distances", "distances", **QUICK, algorithm="pam")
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
    run("compare", jobs=[jobs["consensus"], jobs["cluster"]])
    assert set(KINDS) <= set(jobs)
    return jobs


def run_every_form_of_model(jobs, data):
    """Each with an `assign` of new items, whose answers later releases must give too."""
    forms = {
        "default": ("rna", {}),
        "nmf": ("rna", {"algorithm": "nmf", "k": [2, 3], "resamples": 10}),
        "recursive": ("nested", {"recursive": True}),
        "subset": ("nested", {"features": [f"g{gene}" for gene in range(40)], **QUICK}),
        "batches": ("batches", {"preprocess": {"batch": "batch"}, **QUICK}),
        "gower": ("patients", {"metric": "gower", **QUICK}),
        "landmarks": ("many", {"k": [2, 3]}),
        "sparse": ("cells", QUICK),
    }
    for form, (dataset, fields) in forms.items():
        jobs.run(f"consensus/{form}", dataset, **fields)
        jobs.run(f"assign/{form}", f"{dataset}/new", model=jobs[f"consensus/{form}"])
    views = ("rna", "methylation", "mutations", "protein")
    jobs.run("consensus/views", views={view: data[view] for view in views}, **QUICK)
    jobs.run("assign/views", views={view: data[f"{view}/new"] for view in views}, model=jobs["consensus/views"])
    jobs.run("cluster/within", "nested", k=2, within=jobs["consensus/subset"], within_clusters=[1])
    jobs.run("characterize/gene_sets", job=jobs["consensus/recursive"], gene_sets=data["gene_sets"])


def end_in_other_ways(client, data):
    """A batch with an inline table and a refusal, a job that fails as it runs, and one that is cancelled."""
    client.batch(client.submit_batch([small({"text": TABLE}), small(data["table"], k=[99])], key="plate-1"), wait=60)
    failed = client.submit({"kind": "pick", "dataset": data["molecules"], "include": ["no such drug"]})
    assert client.wait(failed).state == "failed"
    assert client.cancel(client.submit(small(data["table"], **ENDLESS))).finished


def save_by_name(client, data, jobs, folder):
    """Two versions of a model, and a recipe that reads a kept file and places its items by the first."""
    client.save_model("subtypes", jobs["consensus"], description="The first.")
    client.save_model("subtypes", jobs["cluster/gmm"], k=2)
    client.save_recipe("plates", kind="assign", parameters={"model": "subtypes@1"}, reading={"censored": "half_limit"})
    values = planted([22, 16, 10], 8)[0][:12] + 0.3
    (folder / "plate.csv").write_text(studies.frame_of(values.round(3), "x").to_csv())
    data["plate"] = client.upload(client.keep_file(folder / "plate.csv"), recipe="plates").id
    placed = client.run({"dataset": data["plate"]}, recipe="plates", external_id="assign/named", tags=["kept"])
    jobs["assign/named"] = placed.provenance.job
