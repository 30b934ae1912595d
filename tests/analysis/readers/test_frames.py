"""What the client makes of arrays, read back by the server's reader."""

import io
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from consensa.frames import write_table


def sent(read, data, **options):
    options = write_table(data, file := io.BytesIO(), options)
    return read(file.getvalue(), **options)[1]


def test_masked_values_are_missing(read):
    table = sent(read, np.ma.masked_equal([[1, -999], [3, 4], [-999, 6]], -999))
    np.testing.assert_array_equal(table.values, [[1, np.nan], [3, 4], [np.nan, 6]])


def test_a_structured_array_keeps_its_names(read):
    table = sent(read, np.array([(1.5, "a"), (2.5, "b")], dtype=[("dose", "f8"), ("id", "U1")]))
    assert (table.ids, table.features, table.values.tolist()) == (["a", "b"], ["dose"], [[1.5], [2.5]])


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_keeps_its_types(read, library):
    columns = {"id": ["a", "b", "c"], "x": [1.0, 2.0, 3.0], "smoker": [True, False, True], "code": ["1,5", "NA", None]}
    table = sent(read, library.DataFrame(columns | {"zip": ["007", "12", "12"]}))
    assert (table.features, table.values.tolist()) == (["x", "smoker"], [[1, 1], [2, 0], [3, 1]])
    assert table.annotations == {"code": ["1,5", "NA", None], "zip": ["007", "12", "12"]}


def test_floats_that_count_up_are_measurements_and_text_is_parsed_only_on_request(read):
    frame = pd.DataFrame({"dose": np.arange(30.0), "y": np.arange(30) ** 0.5, "lead": ["<2", "3", "4"] * 10})
    assert sent(read, frame).features == ["dose", "y"]
    assert sent(read, frame, censored="half_limit").values[:3, 2].tolist() == [1, 3, 4]


def test_numbers_and_flags_that_pandas_keeps_as_objects_are_features(read):
    columns = {
        "lead": [Decimal("1.5"), None, Decimal(3)],
        "zinc": [0.5, pd.NA, 2.0],
        "colonies": [4, pd.NA, 6],
        "smoker": [True, None, False],
        "tube": [Decimal(10**18 + 1)] * 3,
    }
    table = sent(read, pd.DataFrame(columns, index=list("abc")))
    np.testing.assert_array_equal(table.values, [[1.5, 0.5, 4, 1], [np.nan] * 4, [3, 2, 6, 0]])
    assert table.annotations == {"tube": [str(10**18 + 1)] * 3}


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize(("name", "first"), [("age", np.arange(20, 50)), ("colonies", np.arange(30) ** 2)])
def test_a_frame_sorted_by_its_first_column_keeps_it_as_a_feature(read, library, name, first):
    table = sent(read, library.DataFrame({name: first, "x": np.sin(first), "y": np.cos(first)}))
    assert table.features == [name, "x", "y"]


def test_a_lazy_frame_is_collected(read):
    table = sent(read, pl.LazyFrame({"id": ["a", "b"], "x": [1.5, 2.5]}).with_columns(y=2 * pl.col("x")))
    assert (table.ids, table.values.tolist()) == (["a", "b"], [[1.5, 3], [2.5, 5]])


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.coo_array, sparse.dok_array])
def test_a_sparse_matrix_is_read_as_its_array_is(read, form):
    table, dense = sent(read, form(np.eye(3, 4))), sent(read, np.eye(3, 4))
    assert (table.ids, table.features, table.values.tolist()) == (dense.ids, dense.features, dense.values.tolist())
