import gzip

import pytest

import consensa
from consensa_analysis.data.gene_sets import GeneSets
from consensa_analysis.data.table import Table

GMT = "T_CELL\thttp://example.org\tCD3D\tCD3E\tLCK\nB cell, early\t\tCD19\tCD79A\tLCK\n"
SETS = {"T_CELL": ["CD3D", "CD3E", "LCK"], "B cell, early": ["CD19", "CD79A", "LCK"]}


def stored(folder, name, content, cls, **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    dataset = consensa.read(folder / name, **options)
    return dataset, dataset.id.source.data(dataset.id, cls)


def as_dict(sets):
    members = (sets.members[start:stop] for start, stop in zip(sets.starts, sets.starts[1:], strict=False))
    return {name: [sets.genes[gene] for gene in genes] for name, genes in zip(sets.names, members, strict=True)}


@pytest.mark.parametrize(
    "content",
    [
        GMT,
        gzip.compress(GMT.encode()),
        "\ufeff" + GMT.replace("\n", "\t\t\r\n").replace("B cell, early", '"B cell, early"') + "\t\t\r\n",
        GMT.encode("utf-16"),
        GMT.replace("CD3E", "CD3E,1.0\tCD3D\t"),
    ],
    ids=["plain", "gzip", "a spreadsheet's", "UTF-16", "weights and repeats"],
)
def test_a_gmt_file_reads_alike_however_it_was_saved(tmp_path, content):
    dataset, sets = stored(tmp_path, "sets.gmt", content, GeneSets)
    assert (dataset.type, dataset.n_items, dataset.n_features, dataset.warnings) == ("gene_sets", 2, 5, [])
    assert as_dict(sets) == SETS


@pytest.mark.parametrize("content", ["CD19\nLCK\n", "gene_symbol\r\nCD19\r\n\r\nLCK", '"x"\n"CD19"\n"LCK"\n'])
def test_a_plain_list_is_one_set(tmp_path, content):
    assert as_dict(stored(tmp_path, "panel.txt", content, GeneSets, type="gene_sets")[1]) == {"panel": ["CD19", "LCK"]}


def test_repeated_and_empty_sets_are_reported(tmp_path):
    dataset, sets = stored(tmp_path, "sets.gmt", GMT + "T_CELL\tna\tZAP70\nNONE\tna\n", GeneSets)
    assert len(sets.names) == len(set(sets.names)) == 3
    assert "'NONE'" in dataset.warnings[0]
    assert "'T_CELL'" in dataset.warnings[1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (GMT.replace("\t", " "), "parted by tabs"),
        ("id\ts1\ts2\nCD19\t1.5\t2.5\n", "Line 2 has the number 2.5"),
        (GMT + "\tna\tZAP70\n", "Line 3 names no set"),
    ],
)
def test_what_is_no_gmt_file_is_refused(tmp_path, content, cause):
    with pytest.raises(consensa.InvalidInput, match=cause):
        stored(tmp_path, "sets.gmt", content, GeneSets)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.gct", "#1.2\n3\t2\nName\tDescription\ts1\ts2\np1\tCD19\t1\t2\np2\tna\t3\t5\np3\tp3\t4\t1\n"),
        ("a.csv", "probe_id,Description,Gene Symbol,s1,s2\np1,an antigen,CD19,1,2\np2,x,---,3,5\np3,y,,4,1\n"),
        ("a.tsv", "gene_id\tgene_name\ts1\ts2\np1\tCD19\t1\t2\np2\tNA\t3\t5\np3\t\t4\t1\n"),
    ],
)
def test_a_table_keeps_its_gene_names(tmp_path, name, content):
    table = stored(tmp_path, name, content, Table, items="columns")[1]
    assert (table.features, table.gene_names) == (["p1", "p2", "p3"], {"p1": "CD19"})
