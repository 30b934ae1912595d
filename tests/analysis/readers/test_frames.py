"""What the client makes of arrays, read back by the server's reader."""

import io

import numpy as np

from consensa.frames import write_table


def sent(read, data):
    options = write_table(data, file := io.BytesIO(), {})
    return read(file.getvalue(), **options)[1]


def test_masked_values_are_missing(read):
    table = sent(read, np.ma.masked_equal([[1, -999], [3, 4], [-999, 6]], -999))
    np.testing.assert_array_equal(table.values, [[1, np.nan], [3, 4], [np.nan, 6]])


def test_a_structured_array_keeps_its_names(read):
    table = sent(read, np.array([(1.5, "a"), (2.5, "b")], dtype=[("dose", "f8"), ("id", "U1")]))
    assert (table.ids, table.features, table.values.tolist()) == (["a", "b"], ["dose"], [[1.5], [2.5]])
