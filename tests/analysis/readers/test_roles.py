"""Ids, labels and measurements are told apart, and the summary says what deserves a look."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import consensa
from consensa.schemas.clustering import may_be_transposed

NOISE = np.random.default_rng(0).normal(5, 1, (24, 3)).round(2)


def csv(**columns):
    return pd.DataFrame(columns | {"x": NOISE[:, 0], "y": NOISE[:, 1]}).to_csv(index=False)


@pytest.mark.parametrize("name", ["id", "Sample", "patient_id", "PatientID", "No.", "Probennummer"])
@pytest.mark.parametrize("ids", [range(1, 25), [f"{n * 7 % 24:03}" for n in range(24)], range(90_000, 1000, -3800)])
def test_a_numeric_id_column_is_no_feature(read, name, ids):
    _, table = read(csv(**{name: ids}))
    assert (table.ids, table.features) == (list(map(str, ids)), ["x", "y"])


def test_a_first_column_that_may_be_either_is_named_in_a_warning(read):
    contents, table = read("mass,x\n31,0.5\n12,0.25\n57,1.5\n")
    assert table.features == ["mass", "x"]
    assert "'mass'" in contents.warnings[0]
    assert read("mass,x\n31,0.5\n12,0.25\n57,1.5\n", id_column=" MASS")[1].ids == ["31", "12", "57"]


@pytest.mark.parametrize("name", ["class", "Batch", "PLATE", "batch_no", "donor_id", "collection date"])
def test_numbers_named_like_labels_are_annotations(read, name):
    text = csv(id=[f"s{n}" for n in range(24)], **{name: [1, 2] * 12})
    assert read(text)[1].annotations == {name: ["1", "2"] * 12}
    assert read(text, feature_columns=[name])[1].features == [name, "x", "y"]


@pytest.mark.parametrize("name", ["protein", "NO", "lipid", "Y", "N", "run", "index"])
def test_measurements_with_such_names_stay_features(read, name):
    assert read(csv(**{name: NOISE[:, 2]}))[1].features == [name, "x", "y"]


@pytest.mark.parametrize("name", ["id", "sample", "name", "index", "Unnamed: 0"])
@pytest.mark.parametrize("index", [range(24), range(48, 0, -2), [*range(12)] * 2])
def test_row_numbers_give_way_to_named_ids(read, name, index):
    ids = [f"s{n}" for n in range(24)]
    _, table = read(pd.DataFrame({name: ids, "x": NOISE[:, 0]}, index).to_csv())
    assert (table.ids, table.features) == (ids, ["x"])


@pytest.mark.parametrize(
    ("name", "values", "feature"),
    [("z", range(24), True), ("f1", range(24), True), ("X", range(24), False), ("protein", [12, 15] * 12, True)],
)
def test_a_first_column_of_integers_is_judged_by_its_name(read, name, values, feature):
    assert (name in read(csv(**{name: values}))[1].features) == feature
    assert (name in read(csv(id=[f"s{n}" for n in range(24)], **{name: values}))[1].features) == feature


def test_patients_numbers_are_no_feature_in_any_column(read):
    assert read(csv(a=NOISE[:, 2], Patient=[7, 31, 12] * 8))[1].features == ["a", "x", "y"]


def test_true_and_false_are_features_only_where_nothing_else_is(read):
    assert read(",p,q\n1,TRUE,FALSE\n2,False,True\n")[1].values.tolist() == [[1, 0], [0, 1]]
    assert read("x,treated\n1.5,TRUE\n2,FALSE\n")[1].annotations == {"treated": ["TRUE", "FALSE"]}


def test_the_user_names_annotations(read, refusal):
    assert read(csv(age=NOISE[:, 2]), annotation_columns=["Age"])[1].features == ["x", "y"]
    assert "no column 'weight'" in refusal(csv(), annotation_columns=["weight"])


def test_commas_separate_the_named_columns_unless_one_has_the_whole_name(read, refusal):
    text = 'id,x,age,dose,"age,dose",batch,plate\np,1.5,2.5,3.5,4.5,1,2\nq,5.5,6.5,7.5,8.5,2,1\n'
    assert read(text, annotation_columns=["dose, age"])[1].features == ["x", "age,dose"]
    assert read(text, annotation_columns=["age,dose"])[1].features == ["x", "age", "dose"]
    assert read(text, feature_columns=["batch,plate"])[1].annotations == {}
    assert "no column 'weight'" in refusal(text, annotation_columns=["age,weight"])


def test_samples_in_columns_keep_their_names_and_annotation_rows(read):
    text = "gene\tsymbol\tLength\t01005\t1E5\tclass\ntissue\t\t\tliver\t7\tgut\nbatch\t\t\t1\t01\t2\n"
    contents, table = read(
        text + "7157\tTP53\t900\t1.5\t2\t3\n7157\t7\t800\t4\t5\t6\n22\tA\t1\t0\t1\t1\n", items="columns"
    )
    assert (table.ids, table.features) == (["01005", "1E5", "class"], ["7157", "7157 (2)", "22"])
    assert table.annotations == {"tissue": ["liver", "7", "gut"], "batch": ["1", "01", "2"]}
    assert table.values.tolist() == [[1.5, 4, 0], [2, 5, 1], [3, 6, 1]]
    assert "'Length'" in " ".join(contents.warnings)


@pytest.mark.parametrize(
    ("header", "ids"),
    [
        ("gene,ID_1,ID_2,ID_3", ["ID_1", "ID_2", "ID_3"]),
        ("gene,Start,End,RT", ["Start", "End", "RT"]),
        ("gene,chr,start,s1", ["s1"]),
        ("minutes,a,b,c", ["a", "b", "c"]),
    ],
)
def test_samples_are_told_from_the_details_of_their_features(read, header, ids):
    rows = [f"{'g' * ('gene' in header)}{n / 2},{n % 3},{n * n},{7 - n}" for n in range(6)]
    assert read("\n".join([header, *rows]), items="columns")[1].ids == ids


def test_a_numbered_sample_is_kept_even_if_its_values_count_up(read):
    text = "S1,S2\n" + "".join(f"{n},{n * n % 7}\n" for n in range(8))
    assert read(text, items="columns")[1].ids == ["S1", "S2"]


def test_a_stray_word_or_repeated_name_among_samples_is_named(refusal):
    assert "Line 3, column 'b': 'x'" in refusal("id,a,b,c\ng,1,2,3\nh,4,x,6\ni,1,1,2\n", items="columns")
    assert "columns 2 and 4" in refusal("id,a,b,a\ng,1,2,3\nh,4,5,6\n", items="columns")


def test_the_summary_lists_what_deserves_a_look(read):
    values = np.c_[NOISE, np.ones(24)]
    values[3], values[7, 0], values[9, :3] = values[1], np.nan, 60
    contents, _ = read(pd.DataFrame(values, [f"s{n}" for n in range(24)], list("abcd")).to_csv())
    facts = contents.facts
    assert (facts.n_missing, facts.incomplete_items, facts.n_complete_features, facts.n_distinct) == (1, ["s7"], 3, 23)
    assert (facts.constant_features, facts.duplicate_items, facts.outlying_items) == (["d"], [("s1", "s3")], ["s9"])
    assert len(contents.warnings) == 4
    assert (contents.items, contents.summary[:28]) == (None, "24 items (rows) × 4 features")


def test_a_clean_table_has_no_warning_and_counts_are_noted(read):
    logs = pd.DataFrame(np.random.default_rng(1).normal(5, 2, (200, 12))).add_prefix("s")
    assert read(logs.to_csv(), items="columns")[0].warnings == []
    assert read((2**logs).astype(int).to_csv(), items="columns")[0].facts.raw_counts


@pytest.mark.parametrize("depth", [0.1, 30])
def test_a_sample_of_counts_is_outlying_by_its_profile_and_not_by_its_depth(read, depth):
    rng = np.random.default_rng(0)
    means = np.tile(np.geomspace(5, 5000, 400), (30, 1)) * rng.gamma(20, 1 / 20, (30, 400))
    means[3] *= depth
    means[7] = rng.permutation(means[7])
    assert read(pd.DataFrame(rng.poisson(means)).add_prefix("g").to_csv())[0].facts.outlying_items == ["7"]


def test_an_item_in_the_wrong_unit_is_outlying_where_no_job_corrects_for_depth(read):
    values = np.random.default_rng(0).normal(10, 1, (30, 12)) * np.geomspace(0.01, 100, 12)
    values[3] *= 30
    assert read(pd.DataFrame(values).add_prefix("x").to_csv())[0].facts.outlying_items == ["3"]


@pytest.mark.parametrize("form", [pd.DataFrame, sparse.csr_array])
def test_tumours_with_the_same_few_mutations_are_no_duplicates_but_a_copied_one_is(form):
    rng = np.random.default_rng(0)
    mutations = (rng.random((1500, 3000)) < np.r_[0.4, 0.3, 0.2, np.full(2997, 0.0003)]).astype(float)
    dataset = consensa.read(form(mutations), items="rows")
    assert dataset.facts.n_distinct == len({row.tobytes() for row in mutations}) < 1400
    assert not any("Duplicate" in warning for warning in dataset.warnings)
    mutations[[1400, 1450]] = rng.random(3000) < 0.01
    assert len(consensa.read(form(mutations), items="rows").facts.duplicate_items) == 1


def test_a_row_of_annotations_gets_decimal_points_and_heeds_missing_values(read):
    rows = ["gene;a;b;c", "Age;61,5;999;70", *(f"g{n};1,{n};2,{n}5;{n},3" for n in range(9))]
    _, table = read("\n".join(rows), items="columns", missing_values=["999"])
    assert table.annotations == {"Age": ["61.5", None, "70"]}


def test_titles_of_groups_of_columns_are_no_header(read):
    _, molecules = read(
        "Compound details,,Assay\nname,smiles,pIC50\na,CCO,7.1\nb,c1ccccc1,5.2\nc,CCN,6\n", filename="a.csv"
    )
    assert (molecules.ids, list(molecules.annotations)) == (["a", "b", "c"], ["pIC50"])
    assert read("Animal details,,Plasma\nid,diet,glucose\na,chow,7.1\nb,fat,5.2\nc,fat,6\n")[1].features == ["glucose"]


def test_the_activities_of_molecules_get_decimal_points(read):
    _, molecules = read("id;smiles;pIC50\na;CCO;7,15\nb;c1ccccc1;n.t.\nc;CCN;6\n", missing_values=["n.t."])
    assert molecules.annotations == {"pIC50": ["7.15", None, "6"]}


@pytest.mark.parametrize("type", ["table", "annotations"])
def test_the_length_of_aligned_text_is_counted(read, type):
    contents, _ = read("id,x,motif,note\na,1,ACDE,a long note\nb,2,,short\nc,3,WYAC,\n", type=type)
    assert contents.facts.counts["even_text"] == 4


def test_annotations_are_text_with_decimal_points(read):
    _, table = read("arm;Sample;age\nnone;007;61,5\nNA;8;70\n", type="annotations")
    assert (table.ids, table.annotations) == (["007", "8"], {"arm": ["none", None], "age": ["61.5", "70"]})


def test_features_of_two_values_are_listed_only_if_every_row_bears_it_out(read):
    rows = [f"s{n},{n % 2 + (n == 501) / -2},{n % 3},7,{'' if n == 4 else 5 * (n % 2)}" for n in range(1000)]
    assert read("\n".join(["id,nearly,three,one,two", *rows]))[0].facts.binary_features == ["two"]


@pytest.mark.parametrize("width", [12, 40])
def test_duplicate_items_are_counted_exactly_in_a_heavily_tied_table(read, width):
    values = np.random.default_rng(0).choice([-1, 0, 1], (3000, width), p=[0.03, 0.94, 0.03])
    text = "\n".join(f"s{n}," + ",".join(map(str, row)) for n, row in enumerate(values.tolist()))
    assert read(text, header_line=0)[0].facts.n_distinct == len(np.unique(values, axis=0))


def test_statistics_below_the_items_are_left_out_only_below_a_true_mean(read):
    items = "id,x,y\na,1.5,10\nb,2.5,30\nc,5,20\n"
    assert read(items + "Mean,3,20\nn,3,3\nSD,1.8,10\nCV %,60,50\n")[1].ids == ["a", "b", "c"]
    assert read(items + "SD,0.01,0.1\nTotal,9.01,60.1\n")[1].ids == ["a", "b", "c", "SD"]
    contents, table = read(items + "Mean,7,7\nSD,1.8,10\n")
    assert (len(table.ids), "'Mean' was kept" in contents.warnings[0]) == (5, True)


def test_counters_of_unassigned_reads_are_no_genes(read):
    text = "gene,kind,a,b\nN_unmapped,,9000,8000\nTP53,x,5,7\nMYC,y,3,1\n__no_feature,,700,900\n"
    contents, table = read(text, items="columns")
    assert (table.features, table.values.tolist()) == (["TP53", "MYC"], [[5, 3], [7, 1]])
    assert "'N_unmapped', '__no_feature'" in contents.warnings[0]
    assert read(text)[1].annotations == {"kind": ["x", "y"]}


def test_plink_ids_are_no_features(read):
    _, table = read("FID IID SEX PHENOTYPE rs1_A rs2_G\n10 1007 1 2 0 1\n10 1003 2 1 2 NA\n11 1020 1 1 1 0\n")
    assert (table.ids, table.features) == (["1007", "1003", "1020"], ["rs1_A", "rs2_G"])


def test_a_family_and_parents_are_ids_only_beside_an_individual(read):
    _, table = read("FID IID PAT MAT rs1_A\n10 1007 0 0 0\n10 1003 0 0 2\n10 1020 1007 1003 1\n")
    assert (table.features, list(table.annotations)) == (["rs1_A"], ["FID", "PAT", "MAT"])
    _, table = read("id,FID,MAT\na,5120,12\nb,830,7\nc,2204,9\n")
    assert table.features == ["FID", "MAT"]


def test_an_empty_total_does_not_take_the_items_below_it(read):
    _, table = read("element,a,b\nC,1,2\nO,3,4\nS,5,9\nTotal,,\nN,3,3\nSe,4,7\n")
    assert table.ids[-2:] == ["N", "Se"]


def test_a_column_of_means_with_errors_is_not_dropped_silently(read):
    contents, _ = read("id,x,y\na,1.5 ± 0.2,1\nb,2.5 ± 0.1,2\nc,3.5 (0.4),4\n")
    assert "'x' mix numbers with words" in contents.warnings[0]


def test_the_gaps_of_clinical_tables_are_missing(read):
    _, table = read("id\tage\tstage\na\t61\t[Not Available]\nb\t'--\tII\nc\t70\tnot reported\n")
    assert (np.isnan(table.values[1, 0]), table.annotations) == (True, {"stage": [None, "II", None]})


def test_a_count_of_cells_is_no_id(read):
    _, table = read("drug,area,cell_number,y\nasa,1.5,512,2\nibu,2.5,340,3\nnap,0.5,871,1\n")
    assert (table.ids, table.features) == (["asa", "ibu", "nap"], ["area", "cell_number", "y"])


@pytest.mark.parametrize("items", ["rows", "columns"])
@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["Undetermined"] * 3 + [31.5], "`censored`"),
        (["#DIV/0!"] * 4, "'#DIV/0!' is not a finite number"),
        (["No Amp"] * 4, "'No Amp' is not a finite number"),
        (["low"] * 3 + [31.5], "'low' is not a finite number"),
    ],
)
def test_a_failed_sample_or_feature_does_not_vanish(refusal, items, turned, cells, words):
    frame = pd.DataFrame({"s1": NOISE[:4, 0], "s2": cells, "s3": NOISE[:4, 1], "s4": NOISE[:4, 2]}, list("abcd"))
    assert words in refusal((frame.T if turned else frame).to_csv(), items=items)


def test_an_undetermined_well_lies_above_the_last_cycle(read):
    _, table = read("gene,s1,s2,s3\na,21,Undetermined,35\nb,22,No Ct,20\n", items="columns", censored="half_limit")
    assert table.values.T.tolist() == [[21, 35, 35], [22, 22, 20]]


@pytest.mark.parametrize("items", ["rows", "columns"])
@pytest.mark.parametrize(
    ("top", "bottom"),
    [
        ("", "Total,{total}\n"),
        ("Sum,{total}\n", ""),
        ("", ",,,,\nLOD,1,1,1,2\nCutoff,3,3,3,3\n"),
        ("", "LLOQ,1,1,1,2\n"),
        ("", "\nMean,9,9,9,9\nSD,1,1,1,1\n"),
        ("", "\nExported by,the LIMS\nVersion,2\n"),
        ("Class,a,a,b,b\n", ""),
        ("Time (h),0,0,1.5,1.5\n", ""),
    ],
)
def test_footers_totals_and_classes_are_no_data_either_way(read, items, top, bottom):
    frame = pd.DataFrame(NOISE[:8].reshape(6, 4), [f"r{n}" for n in range(6)], [f"c{n}" for n in range(4)])
    header, _, rows = frame.to_csv(lineterminator="\n").partition("\n")
    text = f"{header}\n{top}{rows}{bottom}".format(total=",".join(map(str, frame.sum())))
    contents, table = read(text, items=items)
    assert np.array_equal(table.values, frame if items == "rows" else frame.T)
    assert contents.reading.rows
    assert np.array_equal(read(frame.assign(Total=frame.sum(axis=1)).to_csv(), items=items)[1].values, table.values)


def test_unknown_rows_set_apart_are_kept_with_a_warning(read):
    contents, table = read("id,x\ns1,1.5\ns2,2.5\n\nBlank,0.1\n")
    assert (table.ids[-1], "'Blank' lie apart" in contents.warnings[0]) == ("Blank", True)


@pytest.mark.parametrize(
    ("heading", "id", "column", "genes"),
    [
        ("gene", "{}", "c{}", True),
        ("id", "{}_s_at", "{:05}", True),
        ("", "ENSG{:011}", "c{}", True),
        ("id", "r{}", "GSM10{:03}", True),
        ("id", "S{:04}", "f{}", False),
        ("patient", "P{}", "marker {}", False),
    ],
)
def test_rows_that_are_named_like_genes_raise_the_question_of_orientation(heading, id, column, genes):
    frame = pd.DataFrame(np.tile(NOISE, (5, 4))).rename(index=id.format, columns=column.format)
    dataset = consensa.read(frame.rename_axis(heading or None))
    assert may_be_transposed(dataset) == genes
    assert not may_be_transposed(consensa.read(frame.rename_axis(heading or None), items="rows"))


@pytest.mark.parametrize("path", ["/data/" * 20 + "{}.bam", "/data/" * 20 + "{}" + "/aligned" * 20])
def test_messages_tell_long_ids_apart(read, path):
    header = ",".join(path.format(sample) for sample in ("K1", "K2", "K3"))
    summary = read(f"gene,{header}\ng,1,2,3\nh,4,5,7\n", items="columns")[0].summary
    assert all(sample in summary for sample in ("K1", "K2", "K3"))


@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("footer", ["Min Max", "Max", "Min Max Mean SD", "Median Min", "n Mean", "SD Max"])
def test_true_statistics_at_the_end_are_no_data_whichever_comes_first(read, footer, gap):
    frame = pd.DataFrame(NOISE, [f"s{n}" for n in range(24)], list("abc"))
    functions = [{"SD": "std", "n": "count"}.get(name, name.lower()) for name in footer.split()]
    statistics = frame.agg(functions).set_axis(footer.split()).round(2)
    assert read(frame.to_csv() + gap + statistics.to_csv(header=False))[1].ids == list(frame.index)
    assert read(pd.concat([frame, statistics]).T.to_csv())[1].features == list(frame.index)


def test_an_item_named_max_is_kept_with_a_warning(read):
    contents, table = read("dog,a,b\nBella,1.5,9\nRex,7.5,2\nLuna,3.5,4\nMax,7.5,3\n")
    assert table.ids[-1] == "Max"
    assert "'Max' was kept" in contents.warnings[0]
