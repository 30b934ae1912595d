"""Cutting text against the csv module and Python's own float, and files of many blocks."""

import csv
import io

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consensa_analysis.readers.formats.fields import split

CELLS = ["", "1", "-2.5", "4 ", "é", '"5"', '"a,b"', '""', 'a"b', '5"', '"a""b"', '""""', '"x\ny"', ' "7,8"', "\x1b[0m"]


@settings(max_examples=400)
@given(st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=4), min_size=1, max_size=4))
def test_text_is_cut_as_the_csv_module_cuts_it(rows):
    text = "".join(",".join(row) + "\n" for row in rows)
    reader, cut = csv.reader(io.StringIO(text), strict=True, skipinitialspace=True), split(text, ",", strict=True)
    assert [(line, cut[row]) for row, line in enumerate(cut.lines)] == [
        (reader.line_num, row or [""]) for row in reader
    ]


@pytest.mark.parametrize("form", ["", ".3f", ".17g", ".6E", ".0f"])
def test_numbers_are_rounded_as_python_rounds_them(read, form):
    rng = np.random.default_rng(0)
    cells = [format(value, form) for value in (rng.normal(size=9000) * 10.0 ** rng.integers(-9, 19, 9000)).tolist()]
    cells += ["9007199254740993", "4503599627370496.5", "4503599627370497.5", "0.1e-21", "1" * 30]
    assert read("\n".join(["x", *cells]))[1].values.ravel().tolist() == list(map(float, cells))


@pytest.mark.parametrize(("separator", "mark", "items"), [("\t", ".", "columns"), (";", ",", "rows")])
def test_a_large_file_reads_back_and_its_faults_keep_their_lines(read, refusal, separator, mark, items):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(4000, 120)) * 10.0 ** rng.integers(-30, 30, 120)
    values[rng.random(values.shape) < 0.01] = np.nan
    ids = [f"g{n}" for n in range(4000)]
    ids[3000] = 'two\n"lines"'
    text = io.StringIO()
    rows = (
        [id, *(repr(value).replace(".", mark) for value in row)] for id, row in zip(ids, values.tolist(), strict=True)
    )
    csv.writer(text, delimiter=separator).writerows([["id", *(f"s{n}" for n in range(120))], [], *rows])
    _, table = read(text.getvalue(), items=items)
    np.testing.assert_array_equal(table.values, values if items == "rows" else values.T)
    assert (table.ids if items == "rows" else table.features) == ids
    faulty = text.getvalue().replace(f"g3999{separator}", f"g3999{separator}x")
    assert "Line 4003, column 's0'" in refusal(faulty, items=items)


def test_a_parquet_file_of_several_slices_reads_back(read):
    values, file = np.random.default_rng(0).normal(size=(45_000, 100)).astype(np.float32), io.BytesIO()
    ids = np.r_[:44_999, 2**60 + 1]
    pl.DataFrame(values).with_columns(id=ids).write_parquet(file, compression="uncompressed")
    _, table = read(file.getvalue())
    assert table.ids == list(map(str, ids))
    assert np.array_equal(table.values, values)


@pytest.mark.parametrize("type", ["table", "annotations", "partitions"])
def test_too_many_rows_are_refused_before_a_fault_far_below_them_is_met(refusal, type):
    text = "id,x\n" + "".join(f"s{n},{n % 7}\n" for n in range(40_000)) + "one,field,too many\n"
    assert refusal(text, type=type).startswith("unreadable_file")
    assert refusal(text, type=type, item_limit=1000).startswith("item_limit")


def test_the_item_limit_counts_items_and_not_rows(read, refusal):
    long = "sample,analyte,value\n" + "".join(f"s{n % 3},a{n // 3},{n}\n" for n in range(600))
    repeated = "id,x\n" + "".join(f"s{n % 3},{n}.5\n" for n in range(600))
    turned = "gene,a,b,c\n" + "".join(f"g{n},1,2,{n}\n" for n in range(600))
    totalled = "id,x\n,mg\na,1\nb,2\nc,4\nTotal,7\n"
    for text, options in [
        (long, {}),
        (repeated, {"replicates": "mean"}),
        (turned, {"items": "columns"}),
        (totalled, {}),
    ]:
        assert read(text, item_limit=3, **options)[0].n_items == 3
        assert refusal(text, item_limit=2, **options).startswith("item_limit")


def test_the_first_column_of_a_table_whose_first_block_is_one_row_holds_ids_or_results(read):
    def table(name, firsts):
        rows = [[name, *(f"x{n}" for n in range(20_000))], *([first, *["1.25"] * 20_000] for first in firsts)]
        return read("\n".join(map(",".join, rows)), censored="missing")[1]

    assert table("sample", ["blank", "17", "18"]).ids == ["blank", "17", "18"]
    np.testing.assert_array_equal(table("protein", ["ND", "1.5", "2.5"]).values[:, 0], [np.nan, 1.5, 2.5])
