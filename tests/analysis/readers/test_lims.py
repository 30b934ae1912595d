import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

LONG = """Vial,Site,What,Reading,Units,Qualifier
007,north,lead,<0.5,µg/L,
007,north,zinc,8,mg/L,=
B,south,lead,2,ug/l,
B,south,zinc,100,mg/L,>
C,south,lead,ND,,
C,south,zinc,4,mg/L,<
"""
MAPPING = {"sample_column": "vial", "analyte_column": "what", "value_column": "reading"}
WIDE = "id,lead,zinc_sign,zinc\n007,<0.5,,8\nB,2,>,100\nC,<LOD,<,4\n"


@pytest.mark.parametrize(("text", "options"), [(LONG, MAPPING), (WIDE, {})])
@pytest.mark.parametrize(
    ("policy", "values"),
    [
        ("limit", [[0.5, 8], [2, 100], [0.5, 4]]),
        ("half_limit", [[0.25, 8], [2, 100], [0.25, 2]]),
        ("zero", [[0, 8], [2, 100], [0, 0]]),
        ("missing", [[np.nan, 8], [2, np.nan], [np.nan, np.nan]]),
    ],
)
def test_censored_values_follow_the_policy(read, text, options, policy, values):
    contents, table = read(text, censored=policy, **options)
    assert (table.ids, table.features) == (["007", "B", "C"], ["lead", "zinc"])
    np.testing.assert_array_equal(table.values, values)
    assert (contents.facts.counts["censored_below"], contents.facts.counts["censored_above"]) == (3, 1)
    assert table.annotations == ({"Site": ["north", "south", "south"]} if options else {})


@pytest.mark.parametrize(("text", "options"), [(LONG, MAPPING), (WIDE, {})])
def test_censored_values_need_a_policy(refusal, text, options):
    message = refusal(text, **options)
    assert message.startswith("censored_values: Line 2, column")
    assert "limit, half_limit, zero or missing" in message


def test_an_unstated_limit_comes_from_its_column_or_the_smallest_value(read):
    text = "sample;analyte;result;LOD\na;x;n.d.;0,2\na;y;BDL;\nb;x;1,5;0,2\nb;y;3;\n"
    assert read(text, censored="half_limit")[1].values.tolist() == [[0.1, 1.5], [1.5, 3]]
    contents, table = read(text.replace("y;3", "y;ND"), censored="limit")
    assert contents.facts.empty_features == ["y"]
    assert any("2 of those are missing" in warning for warning in contents.warnings)
    assert [(limit.feature, limit.items.tolist()) for limit in table.limits] == [("x", []), ("y", [0, 1])]


def test_an_analyte_that_is_mostly_censored_stays_a_feature(read):
    assert read("id,x,y\na,ND,1\nb,ND,2\nc,<1,3\nd,4,4\n", censored="zero")[1].values[:, 0].tolist() == [0, 0, 0, 4]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            "2,ug/l",
            "2,mg/L",
            "mixed_units: 'lead' has mixed units in column 'Units': 'µg/L' on line 2 and 'mg/L' on line 4",
        ),
        ("2,ug/l", "haemolysed,ug/l", "Line 4, column 'Reading': 'haemolysed'"),
        ("B,south,lead", "B,south,Lead", "'Lead' is elsewhere spelled 'lead'"),
        ("B,south,lead", ",south,lead", "Line 4, column 'Vial' is empty"),
        ("C,south,zinc", "B,south,zinc", "on lines 5 and 7 (1 repeat in all). Choose `replicates`: mean, median"),
    ],
)
def test_a_faulty_export_is_refused(refusal, old, new, words):
    assert words in refusal(LONG.replace(old, new), censored="limit", **MAPPING)


@given(st.integers(0, 999), st.sampled_from(["mean", "median", "first", "last"]))
def test_a_long_table_is_pivoted_as_pandas_does(read, seed, policy):
    rng = np.random.default_rng(seed)
    long = pd.DataFrame(
        {"Sample ID": rng.choice(list("abcde"), 40), "Test": rng.choice(list("xyz"), 40), "Result": rng.random(40)}
    )
    contents, table = read(long.to_csv(index=False), replicates=policy)
    expected = long.pivot_table("Result", "Sample ID", "Test", policy)
    np.testing.assert_allclose(table.values, expected.loc[table.ids, table.features], rtol=1e-14)
    assert table.ids == list(long["Sample ID"].unique())
    assert contents.facts.counts["replicates"] == 40 - expected.count().sum()


def test_repeated_rows_are_replicates_if_the_user_says_so(read):
    _, table = read("id,arm,well,x,y\na,p,A1,1,NA\nb,q,A2,5,6\na,p,A3,2,4\n", replicates="mean")
    assert (table.ids, table.values.tolist(), table.annotations) == (
        ["a", "b"],
        [[1.5, 4], [5, 6]],
        {"arm": ["p", "q"]},
    )


def long_table_with(header, lead, zinc):
    rows = [f"{id},{test},{n + 1},{more}" for n, id in enumerate("ab") for test, more in (("Pb", lead), ("Zn", zinc))]
    return "\n".join([f"Sample,Test,Result,{header}", *rows])


@pytest.mark.parametrize("name", ["Units", "unit_of_measure", "Einheit"])
def test_a_column_of_units_is_found_whatever_its_name(read, name):
    assert read(long_table_with(name, "µg/L", "10^9/L"))[1].units == {"Pb": "µg/L", "Zn": "10^9/L"}


@pytest.mark.parametrize(
    "columns", [("Level", "H", "L"), ("Dose,Dose unit", "5,mg/kg", "5,mg/kg"), ("Date", "1/2/2020", "1/2/2020")]
)
def test_other_columns_are_not_taken_for_the_results_units(read, columns):
    assert read(long_table_with(*columns))[1].units == {}
