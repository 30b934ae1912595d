"""Nothing vanishes: the record accounts for every column and row, and an upload takes it back."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, note, settings
from hypothesis import strategies as st
from pydantic import ValidationError

import consensa
from consensa.errors import ConsensaError

N = 12
RNG = np.random.default_rng(0)
COLUMNS = {
    "id": [f"g{n}" for n in range(N)],
    "drug": [f"drug {n * 5 % N}" for n in range(N)],
    "class": [1, 2] * 6,
    "note": ["fine", "", "odd"] * 4,
    "cell_number": RNG.permutation(N) * 31,
    "Length": RNG.integers(200, 900, N),
    "nothing": [""] * N,
    "treated": [True, False] * 6,
    "No.": range(1, N + 1),
    "s5": ["Undetermined"] * 11 + [31.5],
    **{f"s{n}": RNG.normal(8, 1, N).round(2) for n in range(1, 5)},
}
EXTRA_ROWS = {"Dose": 5, "batch": "early", "__no_feature": 900, "LOD": 0.5}


@settings(max_examples=120)
@given(
    st.lists(st.sampled_from(list(COLUMNS)), min_size=2, unique=True),
    st.lists(st.sampled_from(list(EXTRA_ROWS)), unique=True),
    st.sampled_from(
        [{}, {"items": "columns"}, {"type": "annotations"}, {"type": "partitions"}, {"use_columns": ["s*"]}]
    ),
)
def test_each_column_and_row_is_used_or_named_and_the_record_gives_the_same_table(read, header, extra, options):
    text = pd.DataFrame({name: COLUMNS[name] for name in header}).to_csv(index=False, lineterminator="\n")
    text += "".join(",".join([name, *[str(EXTRA_ROWS[name])] * (len(header) - 1)]) + "\n" for name in extra)
    try:
        contents, data = read(text, censored="limit", **options)
    except ConsensaError:
        assume(False)
    note(text)
    reading, is_turned = contents.reading, contents.items == "columns"
    assert sorted(name for group in reading.columns for name in group.names) == sorted(header)
    assert all(group.reason for group in reading.columns + reading.rows)
    assert sum(group.count for group in reading.rows) + (
        contents.n_features if is_turned else contents.n_items
    ) == N + len(extra)
    if contents.type == "table":
        assert set(reading.names("item", "feature")) == set(data.ids if is_turned else data.features)
        assert is_turned or set(reading.names("annotation")) == set(data.annotations)
    _, again = read(text, reading=reading)
    assert (again.ids, again.annotations) == (data.ids, data.annotations)
    np.testing.assert_array_equal(getattr(again, "values", 0), getattr(data, "values", 0))


def test_any_part_of_the_record_can_be_changed(read, refusal):
    text = "Run 7\nname;batch;x;y;code\na;1;1,5;2;u\nb;2;2,5;4;v\nc;1;3,5;9;w\nTotal;4;7,5;15;\n"
    reading = read(text, annotation_columns=["y"])[0].reading
    assert (reading.options, reading.detected["header_line"], reading.detected["decimal"]) == (
        {"annotation_columns": ["y"]},
        2,
        "comma",
    )
    assert [group.names for group in reading.rows] == [["line 1"], ["Total"]]
    changed = reading.model_dump()
    changed["columns"] += [{"role": "feature", "names": ["batch", "y"]}, {"role": "unused", "names": ["x"]}]
    changed["rows"] += [{"role": "item", "names": ["Total"]}, {"role": "unused", "names": ["b"]}]
    contents, table = read(text, reading=changed)
    assert (table.ids, table.features) == (["a", "c", "Total"], ["batch", "y"])
    assert read(text, **contents.reading.options)[1].values.tolist() == table.values.tolist()
    assert read(text, reading=reading, id_column="code")[1].ids == ["u", "v", "w"]
    assert "'d'" in refusal(text, reading={"rows": [{"role": "unused", "names": ["d"]}]})
    with pytest.raises(ValidationError, match="separator"):
        read(text, reading={"detected": {"separator": "dash"}})


def test_a_row_becomes_an_annotation_or_a_feature_as_the_user_says(read):
    text = "gene,s1,s2,s3\nDose,0,5,5\npH,7.1,7.2,6.9\ng1,1,2,3\n"
    rows = [{"role": "feature", "names": ["Dose"]}, {"role": "annotation", "names": ["pH"]}]
    _, table = read(text, items="columns", reading={"rows": rows})
    assert (table.features, table.annotations) == (["Dose", "g1"], {"pH": ["7.1", "7.2", "6.9"]})


def test_columns_that_were_not_chosen_are_not_parsed(read, refusal):
    text = "id\tcounts\tx [mg]\ty [mg]\na\t9\t1.5\t2\nb\t10;2\t2.5\t3\nc\t<4\t1\t1\n"
    assert "'10;2'" in refusal(text)
    assert read(text, use_columns=["? [MG]"])[1].features == ["x [mg]", "y [mg]"]
    assert "no column 'z*'" in refusal(text, use_columns=["z*"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.smi", "CCO a 1.5\nc1ccccc1 b 2.5\nCCN c 3.5\n"),
        ("a.csv", "CCO,a,1.5\nc1ccccc1,b,2.5\nCCN,c,3.5\n"),
        ("a.csv", "Assay ID,Name,smiles\nA,a,CCO\nA,b,c1ccccc1\nB,c,CCN\n"),
        ("a.csv", "id,sequence,x\na,ACDK,1\nb,ACDR,2\nc,ACDE,3\n"),
    ],
)
def test_molecules_and_sequences_have_a_record_too(read, name, text):
    contents, data = read(text, filename=name)
    assert (data.ids, sum(group.count for group in contents.reading.columns)) == (["a", "b", "c"], 3)
    _, again = read(text, filename=name, reading=contents.reading)
    assert (again.ids, again.annotations) == (data.ids, data.annotations)


def test_a_job_keeps_the_record_and_names_what_it_did_not_use(local):
    frame = pd.DataFrame({name: COLUMNS[name] for name in ("id", "note", "s1", "s2", "s3")})
    dataset = local.upload(frame, ignore_columns=["s3"])
    result = local.run(consensa.Cluster(dataset=dataset.id, algorithm="kmeans", k=2))
    assert result.provenance.inputs[0].reading == dataset.reading
    assert "Not used as features: the columns 'note', 's3' of table.npz." in result.summary


def test_a_record_longer_than_an_address_goes_back_over_http(local):
    frame = pd.DataFrame(RNG.normal(size=(3, 900))).add_prefix("a long name, as pipelines write them " * 3)
    reading = local.upload(frame).reading
    reading.columns.append(consensa.datasets.RoleGroup(role="unused", names=[frame.columns[0]]))
    assert local.upload(frame, reading=reading).n_features == 899
