import bz2
import datetime
import gzip
import io
import json
import lzma
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from consensa.errors import InvalidInput

IDS, VALUES = ["007", "1.10", "NA"], np.array([[1 / 3, 2e-12], [np.nan, -4], [1234.567, 6e20]])
FRAME = pl.DataFrame({"id": IDS, "x": VALUES[:, 0], "y": VALUES[:, 1], "class": [1, 2, 1]}).fill_nan(None)


def saved(write):
    out = io.BytesIO()
    write(out)
    return out.getvalue()


def workbook(**sheets):
    def write(out):
        with xlsxwriter.Workbook(out, {"default_date_format": "yyyy-mm-dd", "nan_inf_to_errors": True}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number + 1, 1, row)

    return saved(write)


ROWS = [FRAME.columns, *FRAME.rows()]
FILES = {
    "parquet": saved(FRAME.write_parquet),
    "xlsx": workbook(notes=[["Read me"]], data=[["A title"], [], *ROWS]),
    "xls": Path(__file__).with_name("table.xls").read_bytes(),
    "records": FRAME.write_json().encode(),
    "json lines": FRAME.write_ndjson().encode(),
    "json columns": json.dumps(FRAME.to_dict(as_series=False)).encode(),
    "json rows": json.dumps(ROWS).encode(),
    "json split": json.dumps({"columns": ROWS[0][1:], "index": IDS, "data": [row[1:] for row in ROWS[1:]]}).encode(),
    "gct": b"#1.3\n2\t3\t1\t1\nid\tgene\t007\t1.10\tNA\nclass\tna\t1\t2\t1\nx\t7\t0.3333333333333333\t\t1234.567\n"
    b"y\t8\t2e-12\t-4\t6e20\n",
    "geo": b'!Series_title\t"t"\n!Sample_characteristics_ch1\t"class: 1"\t"class: 2"\t"class: 1"\n'
    b'!series_matrix_table_begin\n"ID_REF"\t"007"\t"1.10"\t"NA"\n"x"\t0.3333333333333333\tnull\t1234.567\n'
    b'"y"\t2e-12\t-4\t6e20\n!series_matrix_table_end\n',
    "arff": b"% c\n@RELATION 'r s'\n@attribute id string\n@attribute 'x' REAL\n@attribute y numeric\n"
    b"@attribute class{ 1, 2 }\n@data\n'007', 0.3333333333333333,2e-12,1\n% c\n1.10,?,-4,'2'\n"
    b"{0 'NA', 1 1234.567,2 6e20}\n",
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("form", FILES)
def test_every_format_is_known_by_its_content_and_gives_one_table(read, form, pack):
    contents, table = read(pack(FILES[form]))
    assert (table.ids, table.features, table.annotations) == (IDS, ["x", "y"], {"class": ["1", "2", "1"]})
    np.testing.assert_array_equal(table.values, VALUES)
    assert contents.items == {"gct": "columns", "geo": "columns", "arff": "rows"}.get(form)


@pytest.mark.parametrize("form", ["parquet", "xlsx", "xls", "records", "gct", "geo"])
@pytest.mark.parametrize("share", [0.3, 0.6, 0.8])
def test_a_file_that_is_cut_short_is_refused(read, form, share):
    with pytest.raises(InvalidInput):
        read(FILES[form][: int(share * len(FILES[form]))])


def test_arrays_are_all_features_and_pickles_are_refused(read, refusal):
    counts = np.arange(36).reshape(3, 12).T
    assert np.array_equal(read(saved(lambda out: np.save(out, counts)))[1].values, counts)
    _, table = read(saved(lambda out: np.savez(out, values=VALUES, ids=IDS, features=["x", "y"])), items="columns")
    assert (table.ids, table.features) == (["x", "y"], IDS)
    assert "Python objects" in refusal(saved(lambda out: np.save(out, np.array([{}]))))
    assert "Row 2, column 'V1': 'inf'" in refusal(saved(lambda out: np.save(out, [[1.0], [np.inf]])))


def test_a_workbook_with_several_tables_needs_a_sheet(read, refusal):
    book = workbook(One=ROWS, Two=[["id", "z"], [datetime.date(2024, 1, 5), 1], [7, "2,5"]])
    assert "'One', 'Two'. Choose one with `sheet`" in refusal(book)
    assert "no sheet 'Three'" in refusal(book, sheet="Three")
    for sheet in ("two", 2):
        _, table = read(book, sheet=sheet)
        assert (table.ids, table.values.tolist()) == (["2024-01-05", "7"], [[1], [2.5]])


def test_text_in_a_sheet_may_have_decimal_commas_beside_its_own_numbers(read, refusal):
    mixed = workbook(data=[["id", "x", "y"], ["a", 1.234, "<0,5"], ["b", 0.5, 2.25]])
    assert read(mixed, censored="limit")[1].values.tolist() == [[1.234, 0.5], [0.5, 2.25]]
    typed = workbook(data=[["id", "x"], ["a", "1.500"], ["b", "2,5"]])
    assert "Row 3, column 'x': '1.500'" in refusal(typed)
    assert read(typed, decimal="comma")[1].values.tolist() == [[1500], [2.5]]


@pytest.mark.parametrize("cell", ["oops", datetime.date(2024, 3, 1), True, np.inf])
def test_a_stray_cell_in_a_sheet_is_named_by_its_row(refusal, cell):
    assert "Row 4, column 'x'" in refusal(workbook(data=[["id", "x"], ["a", 1], ["b", cell], ["c", 3]]))


@pytest.mark.parametrize("labels", ["A B A", "0 1 0", "1 0 1", "x y x"])
def test_cls_labels_go_by_position(read, refusal, labels):
    contents, table = read(f"3 2 1\r\n# A B\r\n{labels}\r\n")
    assert (contents.type, contents.facts.counts) == ("annotations", {"by_position": 1})
    assert table.annotations == {"class": ["A", "B", "A"]}
    assert bool(contents.warnings) == (labels == "1 0 1")
    assert read("3 2 1\n# A B\nB A B\n")[1].annotations == {"class": ["B", "A", "B"]}
    assert "declares 4 samples" in refusal(f"4 2 1\n# A B\n{labels}\n")


@pytest.mark.parametrize(
    ("text", "type"),
    [
        ("name,SMILES,mw\na,CCO,46\nb,c1ccccc1,78\n", "molecules"),
        ("CC(=O)O acetic\nc1ccccc1 benzene\n", "molecules"),
        (">a\nACDK\n>b\nACDR\n", "sequences"),
        ("id,sequence\na,ACDK\nb,ACDR\n", "sequences"),
        ("id,structure,x\na,helix,1\nb,sheet,2\n", "table"),
    ],
)
def test_the_type_follows_from_the_content(read, text, type):
    assert read(text)[0].type == type


@pytest.mark.parametrize(
    ("name", "shape", "annotations"),
    [
        ("all_aml_train.gct.gz", (38, 7129), 0),
        ("Leukemia_hgu95av2.gct.gz", (48, 12564), 0),
        ("Leukemia.cls", (48, 0), 1),
        ("p100_v1.3.gct", (96, 96), 19),
        ("no_version_line.gct", (38, 100), 0),
        ("CNS.arff.gz", (60, 7129), 1),
        ("SRBCT_weka.arff.gz", (83, 2308), 1),
        ("panc_subset1.arff", (78, 100), 1),
        ("Lymphoma.csv.gz", (66, 4026), 1),
        ("GSE42872_series_matrix.txt.gz", (6, 33297), 7),
    ],
)
def test_public_files_have_their_published_shapes(read, shared_data, name, shape, annotations):
    _, table = read((shared_data / "formats" / name).read_bytes(), filename=name)
    assert (table.values.shape, len(table.annotations)) == (shape, annotations)


def test_a_series_without_data_is_refused(refusal, shared_data):
    assert "no data rows" in refusal((shared_data / "formats/GSE99709_series_matrix.txt").read_bytes())


@pytest.mark.parametrize("name", ["r_write_table_default.txt", "r_write_table_tab.txt", "r_write_csv2.csv"])
def test_what_r_writes_is_read_as_pandas_reads_it(read, shared_data, name):
    expected = pd.read_csv(shared_data / "formats/r_write_table_tab.txt", sep="\t")
    _, table = read((shared_data / "formats" / name).read_bytes())
    assert (table.ids, table.features) == (list(expected.index), list(expected.columns))
    assert np.array_equal(table.values, expected)


@pytest.mark.parametrize("orient", ["columns", "index"])
def test_nested_json_is_turned_by_its_row_numbers_or_its_text_and_never_by_a_guess(read, refusal, orient):
    bare = pd.DataFrame({"x": [1.5, 2.5, None], "y": [4.5, 0.5, 7.5]}, index=["a", "b", "c"])
    assert "`items=rows`" in refusal(bare.to_json(orient=orient))
    readings = [
        (read(bare.to_json(orient=orient), items="rows" if orient == "columns" else "columns"), "abc"),
        (read(bare.reset_index(names="id").to_json(orient=orient)), "abc"),
        (read(bare.assign(site=["n", "s", "n"]).to_json(orient=orient)), "abc"),
        (read(bare.reset_index(drop=True).to_json(orient=orient)), "012"),
    ]
    for (_, table), ids in readings:
        assert (table.ids, table.features) == (list(ids), ["x", "y"])
        np.testing.assert_array_equal(table.values, bare)


@pytest.mark.parametrize("cell", ["XFD1048576", "A1048576", "XFD900"])
def test_a_cell_far_from_the_table_is_named(refusal, cell):
    def write(out):
        with xlsxwriter.Workbook(out) as book:
            sheet = book.add_worksheet()
            for row in range(3):
                sheet.write_row(row, 0, list("abcdef"))
            sheet.write(cell, "x")

    assert f"Cell {cell} " in refusal(saved(write))


@pytest.mark.parametrize(("form", "old"), [("gct", b"1\t2\t1"), ("geo", b'1"\t"class: 2"\t"class: 1')])
def test_a_negative_or_untreated_group_keeps_its_label(read, form, old):
    new = old.replace(b"1", b"-", 1).replace(b"2", b"none").replace(b"1", b"NA")
    assert read(FILES[form].replace(old, new))[1].annotations == {"class": ["-", "none", None]}


def test_arff_comments_escapes_and_weights(read):
    contents, table = read(
        "@relation r % about\n@attribute 'x %' real % mg\n@attribute kind {'a\\tb','it\\'s 5%'} % two\n@data % rows\n"
        "1.5,'it\\'s 5%' % first, of three\n2.5,'a\\tb',{0.5}\n{0 4}, {2}\n"
    )
    assert (table.features, table.values.ravel().tolist()) == (["x %"], [1.5, 2.5, 4])
    assert table.annotations == {"kind": ["it's 5%", "a\tb", "a\tb"], "instance weight": ["1", "0.5", "2"]}
    assert "weights" in contents.warnings[0]
