"""Subsets, trees, comparisons and validation through a server and the command line."""

import json
import subprocess

import numpy as np
import pytest

from consensa import Assign, Characterize, Cluster, Compare, Conflict, Consensus, NotFound
from testbed.data import upload_file
from testbed.servers import CONSENSA, clean_environment
from testbed.subtypes import nested

TABLE, TRUTH = nested(np.random.default_rng(0), 60, 200)
GMT = "\t".join(["LINEAGE", "na", *TABLE.columns[:40]])


def test_all_that_a_study_uses_is_kept_until_it_is_deleted_with_it(deployment, key):
    client = deployment.client(key)
    dataset, cohort = client.upload(TABLE), client.upload(2 * TABLE + 5)
    genes, panel = (upload_file(client, GMT + ending, "sets.gmt") for ending in ("", "\tg41\tg42"))
    top = client.run(Cluster(dataset=dataset, k=2))
    part = client.run(Cluster(dataset=dataset, within=top, within_clusters=[1], feature_list=panel, k=2))
    tree = client.run(Consensus(dataset=dataset, k=2, recursive=True))
    compared = client.run(Compare(jobs=[part, tree]))
    placed = client.run(Assign(dataset=cohort, model=client.save_model("tree", tree), standardize=True))
    traits = client.run(Characterize(job=placed, gene_sets=genes))
    assert (tree.k, placed.clusters) == (3, tree.clusters)
    assert all(group.reproduces for group in traits.reproduction)
    assert {entry.gene_set for entry in traits.enrichment.sets} == {"LINEAGE"}
    assert len(part.table()) == 40
    for result in (part, tree, compared, traits):
        assert result.summary[0].encode()[:20] in result.file("report.html")
    client.delete_model("tree@1")
    for used in (top, panel, part, tree, genes, placed, cohort):
        with pytest.raises(Conflict, match="in use"):
            client.delete(used)
    client.delete(top, cascade=True)
    for gone in (part, compared):
        with pytest.raises(NotFound):
            client.job(gone)
    assert len(traits.table("annotated")) == 60


def test_the_command_line_takes_earlier_jobs_by_their_folders(embedded, tmp_path):
    TABLE.assign(site=np.where(TRUTH < 2, "here", "there")).to_csv(tmp_path / "table.csv", index_label="id")
    (tmp_path / "genes.txt").write_text("\n".join(TABLE.columns[:60]))
    environment = clean_environment(url=embedded.url, api_key=embedded.new_project())

    def run(line, out):
        done = subprocess.run(
            [*CONSENSA, "run", *line.split(), "--out", out], cwd=tmp_path, env=environment, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return json.loads((tmp_path / out / "result.json").read_text())

    assert run("cluster table.csv --where site=here --k 2", "first")["n_items"] == 40
    line = "cluster table.csv --within first --within-clusters 1 2 --feature-list genes.txt --features g99 --k 2"
    assert run(line, "second")["preprocessing"]["n_features"] == 61
    assert run("compare first second", "both")["ari"][0][1] == 1
    assert (tmp_path / "both/alluvial.svg").exists()
