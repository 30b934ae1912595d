"""Tables written as people and programs write them come back as they were."""

import contextlib
import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consensa.errors import ConsensaError

IDS = [
    "007",
    "1E5",
    "NA",
    "TCGA-04-1331",
    "2024-01-05",
    "1.10",
    "Zoë µ",
    "a,b",
    "c;d",
    'e"f',
    "=1+1",
    "x y",
    "#3",
    "-4",
]
CLEAN = "id,x,y\na,1.5,2\nb,3.25,-4\nc,5,6.5\n"
VALUES = [[1.5, 2], [3.25, -4], [5, 6.5]]


@st.composite
def saved_tables(draw):
    def choose(*options):
        return draw(st.sampled_from(options))

    rng, ids = (
        np.random.default_rng(draw(st.integers(0, 999))),
        draw(st.lists(st.sampled_from(IDS), min_size=3, unique=True)),
    )
    values = (rng.normal(size=(len(ids), draw(st.integers(2, 6)))) * choose(10, 1e4, 1e7)).round(2)
    values[1:][rng.random(values[1:].shape) < choose(0, 0.2)] = np.nan
    values[:, 0] = np.nan_to_num(values[:, 0])
    features, by_columns = [f"f {n}" for n in range(values.shape[1])], draw(st.booleans())
    separator, decimal, marker = (
        choose(",", ";", "\t", "|"),
        choose(".", ","),
        choose("", "NA", "#N/A", "NaN", "?", "n/a"),
    )
    thousands = choose("", "\u00a0", "'", "." if decimal == "," else ",")

    def written(value):
        return marker if np.isnan(value) else f"{value:,.2f}".translate({44: thousands, 46: decimal})

    rows = [
        [choose("id", "Sample ID", "ID ", ""), *features],
        *([id, *map(written, row)] for id, row in zip(ids, values, strict=True)),
    ]
    rows = [list(row) for row in zip(*rows, strict=True)] if by_columns else rows
    before, after = choose([], [""]), choose([], [""], ["", ""])
    rows = [before + row + after for row in rows]
    for _ in range(choose(0, 2)):
        rows.insert(draw(st.integers(2, len(rows))), choose([], [""] * len(rows[0])))
    title = choose([], [["Results of run 12"], []], [["Exported by", "LIMS 4"], ["Date", "2024-01-05"], []])
    title = [row + [""] * (len(rows[0]) - len(row)) for row in title] if draw(st.booleans()) else title
    text, quoting = io.StringIO(), choose(csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    csv.writer(text, delimiter=separator, lineterminator=choose("\n", "\r\n", "\r"), quoting=quoting).writerows(
        title + rows
    )
    content = text.getvalue().encode(choose("utf-8", "utf-8-sig", "utf-16", "cp1252"))
    return choose(bytes, gzip.compress)(content), "columns" if by_columns else None, ids, features, values


@settings(max_examples=150)
@given(saved_tables())
def test_a_saved_table_reads_back(read, saved):
    content, items, ids, features, values = saved
    _, table = read(content, items=items, type="table")
    assert (table.ids, table.features, table.annotations) == (ids, features, {})
    np.testing.assert_array_equal(table.values, values)


@settings(max_examples=150)
@given(
    st.sampled_from(
        ["", CLEAN, "#1.2\n2\t2\n", "@relation r\n@attribute a real\n@data\n", "[{", "sample,analyte,value\n"]
    ),
    st.lists(st.sampled_from([*',,;\t\n\n\n"a1 <.-:}]', "id", "2.5", "ND", "NA", "1e999", "%"])).map("".join),
    st.sampled_from([{}, {"items": "columns"}, {"type": "distances"}, {"type": "annotations"}, {"censored": "limit"}]),
)
def test_any_text_is_read_or_refused_cleanly(read, start, rest, options):
    with contextlib.suppress(ConsensaError):
        contents, table = read(start + rest, **options)
        assert table.values.shape == (contents.n_items, contents.n_features)
        assert len(set(table.ids)) == len(table.ids) > 0
        assert not np.isinf(table.values).any()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.rstrip(),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "   "),
        CLEAN.replace("-", "−"),
        CLEAN.replace("3.25", "325e-2"),
        CLEAN.replace("2\n", "2,\n"),
        CLEAN.replace("y\n", "y,\n"),
        "sep=,\n" + CLEAN,
        "Plate 3, second run\n" + CLEAN,
        "# made by a script, version 2, today, here\n# more\n" + CLEAN,
        CLEAN.replace("y\n", "y\n,mg/L,mmol/L\n"),
        ",Blood,\n" + CLEAN,
        CLEAN + "Total,9.75,4.5\n",
        CLEAN + ",,\n* measured twice,,\nExported on 2024-01-05,,\n",
        CLEAN + "Sum,9.75,4.5\nMean,3.25,1.5\n",
        CLEAN.replace("y\n", "y,notes\n").replace("2\n", "2,\n").replace("4\n", "4,\n").replace("6.5\n", "6.5,\n"),
        "x,y,id\n1.5,2,a\n3.25,-4,b\n5,6.5,c\n",
        ",id,x,y\n0,a,1.5,2\n1,b,3.25,-4\n2,c,5,6.5\n",
        '"x" "y"\n"a" 1.5 2\n"b" 3.25 -4\n"c" 5 6.5\n',
        '"x" "y"\n"a" 1,5 2\n"b" 3,25 -4\n"c" 5 6,5\n',
        "x\ty\na\t1.5\t2\nb\t3.25\t-4\nc\t5\t6.5\n",
        "id,x,y\na,150%,2\nb,325 %,-4\nc,500%,6.5\n",
        'id\tx\ty\tnote\na\t1.5\t2\t"big" cell\nb\t3.25\t-4\t5" disk\nc\t5\t6.5\tfine\n',
        'id,x,y,note\na,1.5,2,"two\nlines"\nb,3.25,-4,\nc,5,6.5,\n',
    ],
)
def test_ordinary_forms_equal_the_clean_file(read, text):
    _, table = read(text)
    assert (table.ids, table.features, table.values.tolist()) == (["a", "b", "c"], ["x", "y"], VALUES)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("3.25", "high"), "Line 3, column 'x': 'high' is not a finite number"),
        ("Title\n\n" + CLEAN.replace("-4", "#DIV/0!"), "Line 5, column 'y': '#DIV/0!'"),
        (CLEAN.replace("-4", "Inf"), "Line 3, column 'y': 'Inf'"),
        (CLEAN.replace("-4", "1e999"), "Line 3, column 'y': '1e999'"),
        (CLEAN.replace("-4", "4%"), "Line 3, column 'y': '4%'"),
        (CLEAN.replace("3.25", '"3,25"'), "Line 3, column 'x': '3,25'"),
        (CLEAN.replace("3.25", "3,25"), "Line 3 ('b,3,25,-4') has 4 fields"),
        ("id,x,y\na,1,5,2\nb,3,25,4\nc,5,1,6\n", "Line 2 ('a,1,5,2') has 4 fields"),
        ("sample,x\na,1,5\nb,3,25\n", "Line 2 ('a,1,5') has 3 fields"),
        ("x,y\n1,5,2\n3,25,4\n", "Line 2 ('1,5,2') has 3 fields"),
        (CLEAN.removesuffix(",6.5\n"), "Line 4 ('c,5') has 2 fields"),
        (CLEAN.replace("b,", '"b,'), "Line 3 has a quotation mark"),
        (CLEAN.replace("c,", "a,"), "duplicate_ids: Column 'id' has duplicate ids: 'a'. The first is on lines 2 and 4"),
        (CLEAN.replace("b,", ","), "missing_id: Line 3, column 'id'"),
        (CLEAN.replace("y\n", "y\nkind,u,v\n"), "Line 2, column 'x': 'u'"),
        ("id;x;y\na;1,234;2\nb;567;4\n", "ambiguous_file: Line 2, column 'x': '1,234'"),
        ("id;x;y\na;12;2\nb;1.234;4\n", "ambiguous_file: Line 3, column 'x': '1.234'"),
        ("id;x;y\na;1.5;2,5\nb;2.5;4,5\nc;3.5;NA\n", "Line 2, column 'y': '2,5'"),
        ("4,9,2\n3,5,8\n8,1,6\n", "`header_line=1`"),
        ("Drug,0.1,1,10\nA,95.2,50.1,3.3\nB,99.1,80.5,20.2\n", "`header_line=1`"),
        ("x;y\n1,125;2\n2,375;3\n", "ambiguous_file: Line 2, column 'x': '1,125'"),
        ("x\n1,5\n2,5\n3,25\n", "Line 2 ('1,5') has 2 fields"),
        ("sample,test,assay,result\na,PB,icp,1\na,ZN,icp,2\n", "`analyte_column`"),
        ("id,x\n", "no data rows"),
        (" \n", "empty"),
        ("id,a\nx,u\ny,v\n", "no numeric column"),
        ("<!DOCTYPE html><html>", "web page"),
        (CLEAN.encode("utf-16-le"), "`encoding`"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(refusal, text, words):
    assert words in refusal(text)


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        ("id;x\na;1,234\nb;567\n", {"decimal": "comma"}, [1.234, 567]),
        ("id;x\na;1,234\nb;567\n", {"decimal": "point"}, [1234, 567]),
        ("id;x\na;1.234\nb;5,5\n", {}, [1234, 5.5]),
        ("id;x\na;1.234\nb;5.678\n", {}, [1.234, 5.678]),
        ("id;x\n1.10;1,5\n1.20;2\n1.30;3\n", {}, [1.5, 2, 3]),
        ("id,x\na,-999.0\nb,failed\nc,2\n", {"missing_values": ["-999", "failed"]}, [np.nan, np.nan, 2]),
        ("x;y\n1,125;2\n3,5;3\n", {}, [1.125, 2, 3.5, 3]),
        ("Spectrum,400.5,401,401.5\nA,0.1,0.2,0.3\nB,0.1,0.3,0.5\n", {}, [0.1, 0.2, 0.3, 0.1, 0.3, 0.5]),
        ("id,x\nmouse 1,1\nmouse 2,2\nmouse 3,\n", {}, [1, 2, np.nan]),
        ("id,x\nmouse 1,1\n\nmouse 2,<2\n", {"censored": "limit"}, [1, 2]),
        ("sample,test code,test name,result\na,PB,lead,1\na,ZN,zinc,2\nb,ZN,zinc,4\nb,PB,lead,3\n", {}, [1, 2, 3, 4]),
        ("body mass\n1.5\n2\n", {}, [1.5, 2]),
        ("4\nA 0 1 2 3\nB 1 0 4 5\nC 2 4 0 6\nD 3 5 6 0\n", {}, [0, 1, 2, 3, 1, 0, 4, 5, 2, 4, 0, 6, 3, 5, 6, 0]),
        ("id,variable,value\na,x,1\nb,x,2\na,y,3\nb,y,4\n", {}, [1, 3, 2, 4]),
        ("4,9\n3,5\n", {"header_line": 0}, [4, 9, 3, 5]),
        ("p,q\nid,x\na,1\n", {"header_line": 2}, [1]),
        ("0.5,1.5\n2.5,0.25\n", {}, [0.5, 1.5, 2.5, 0.25]),
        ("g1,0.5,1.5\ng2,2.5,0.25\n", {}, [0.5, 1.5, 2.5, 0.25]),
        ("0,1,2\n0.5,1.5,0.1\n2.5,0.25,7\n", {}, [0.5, 1.5, 0.1, 2.5, 0.25, 7]),
        ("id,x\nЖиль,1\nb,2\n".encode("cp1251"), {"encoding": "cp1251"}, [1, 2]),
        ("id,x\na,1\nb,2\n".encode("utf-16-le"), {"encoding": "utf-16-le"}, [1, 2]),
    ],
)
def test_options_and_context_settle_a_reading(read, text, options, values):
    np.testing.assert_array_equal(read(text, **options)[1].values.ravel(), values)


@pytest.mark.parametrize("form", ["index", "no index", "bare", "ids alone", "numpy"])
@pytest.mark.parametrize(("width", "top"), [(1, None), (2, None), (6, None), (6, 2), (6, 5), (6, 1000)])
def test_a_table_without_names_reads_back(read, form, width, top):
    rng = np.random.default_rng(0)
    values = rng.integers(0, top, (15, width)) if top else rng.normal(size=(15, width))
    frame, text = pd.DataFrame(values), io.StringIO()
    if form == "numpy":
        np.savetxt(text, values, header=" ".join("pqrstu"[:width]))
    elif form == "ids alone":
        frame.rename(index="s{}".format).to_csv(text, header=False)
    else:
        frame.to_csv(text, index=form == "index", header=form != "bare")
    np.testing.assert_array_equal(read(text.getvalue())[1].values, values)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("last", ["µ", "Zoë", "§¶±°×", "é" * 9])
def test_the_first_accent_and_decimal_comma_may_come_late(read, encoding, last):
    text = "id;x\n" + "".join(f"{'s' * 90}{n};{n % 7}\n" for n in range(3000)) + f"{last};1,5\n"
    _, table = read(text.encode(encoding))
    assert (table.ids[-1], table.values[-1, 0]) == (last, 1.5)


def test_a_file_may_not_expand_past_the_limit(refusal):
    assert refusal(gzip.compress(b"1,2\n" * 10**6), limit=10**5).startswith("upload_limit")
