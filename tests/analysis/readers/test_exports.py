"""Known exports, in layouts written here with made-up values, and the questions about unknown ones."""

import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

SAMPLES, GENES = ["A1", "A2", "B1", "B2"], [f"Q{n}" for n in range(12)]
VALUES = (np.random.default_rng(0).lognormal(12, 0.5, (12, 4))).round(1)
SMALL = np.random.default_rng(1).integers(1, 5, (12, 4))


def block(pattern, values=VALUES):
    return {pattern.format(sample): column for sample, column in zip(SAMPLES, values.T, strict=True)}


def tsv(*parts, above="", under=""):
    """`under` is put between the header and the rows."""
    frame = pd.concat([pd.DataFrame(part, range(12)) for part in parts], axis=1)
    header, _, rows = frame.to_csv(sep="\t", index=False, lineterminator="\n").partition("\n")
    return f"{above}{header}\n{under}{rows}"


N = SMALL[:, 0]
GROUPS = {"Protein IDs": GENES, "Peptide counts (all)": "10;2", "Score": N * 7.5, "Intensity": VALUES.sum(axis=1)}
PROTEINS = {"Protein": GENES, "Gene": "G", "Protein Length": N * 99, "Combined Spectral Count": N}
PEAKS = {"": GENES, "mzmed": N + 0.1, "mzmin": N, "rtmed": N * 9, "npeaks": 4, "KO": 2, "WT": N // 3}
STATISTICS = {"baseMean": VALUES.mean(axis=1), "log2FoldChange": N - 2.5, "lfcSE": 0.3, "stat": N, "padj": "NA"}
BY_COLUMNS = {
    "MaxQuant": (
        tsv(GROUPS, block("Intensity {}", VALUES * 2), block("LFQ intensity {}"), {"id": range(12)}),
        "LFQ intensity {}",
    ),
    "MaxQuant from R": (
        tsv({"Protein.IDs": GENES}, block("iBAQ.{}", SMALL), block("LFQ.intensity.{}")),
        "LFQ.intensity.{}",
    ),
    "MaxQuant without LFQ": (tsv(GROUPS, block("Peptides {}", SMALL), block("Intensity {}")), "Intensity {}"),
    "MaxQuant TMT": (
        tsv(GROUPS, block("Reporter intensity corrected 1 {}"), block("Reporter intensity count 1 {}", SMALL)),
        "Reporter intensity corrected 1 {}",
    ),
    "MaxQuant peptides": (
        tsv({"Sequence": GENES, "Length": N, "Leading razor protein": "P"}, block("LFQ intensity {}")),
        "LFQ intensity {}",
    ),
    "FragPipe": (tsv(PROTEINS, block("{} Intensity", SMALL), block("{} MaxLFQ Intensity")), "{} MaxLFQ Intensity"),
    "FragPipe without MaxLFQ": (
        tsv(PROTEINS, block("{} Spectral Count", SMALL), block("{} Intensity"), block("{} Unique Intensity", SMALL)),
        "{} Intensity",
    ),
    "FragPipe, cut down": (tsv({"Gene": GENES}, block("{} MaxLFQ Intensity")), "{} MaxLFQ Intensity"),
    "MaxQuant, cut down": (tsv({"Gene names": GENES}, block("LFQ intensity {}")), "LFQ intensity {}"),
    "MaxQuant with underscores": (tsv({"Protein_IDs": GENES, "Peptides": N}, block("Intensity_{}")), "Intensity_{}"),
    "FragPipe TMT": (
        tsv({"Index": GENES, "NumberPSM": N, "MaxPepProb": 1, "ReferenceIntensity": N}, block("{}")),
        "{}",
    ),
    "DIA-NN": (tsv({"Protein.Group": GENES, "Genes": "", "N.Sequences": N}, block("D:\\{}.raw")), "D:\\{}.raw"),
    "DIA-NN precursors": (
        tsv(
            {"Protein.Group": "P", "Genes": "G", "Proteotypic": 1, "Precursor.Charge": N, "Precursor.Id": GENES},
            block("{}"),
        ),
        "{}",
    ),
    "Perseus": (
        tsv(block("{}"), {"Score": N, "Name": GENES}, under="#!{Description}\t\t\t\t\t\n#!{Type}E\tE\tE\tE\tN\tT\n"),
        "{}",
    ),
    "Perseus, copied": (tsv(block("{}"), {"C: Reverse": "", "N: Score": N, "T: Protein IDs": GENES}), "{}"),
    "featureCounts": (
        tsv(
            {"Geneid": GENES, "Chr": "1;1", "Start": "5;90", "End": "9;99", "Length": N},
            block("{}"),
            above="# Program\n",
        ),
        "{}",
    ),
    "DESeq2": (tsv({"": GENES}, STATISTICS, block("{}")), "{}"),
    "limma": (tsv({"gene": GENES, "logFC": N, "AveExpr": N, "t": N, "adj.P.Val": 0.5, "B": N}, block("{}")), "{}"),
    "xcms": (tsv(PEAKS, block("{}"), {"pcgroup": N}), "{}"),
    "NanoString": (
        tsv({"Code Class": "Endogenous", "Name": GENES, "Accession": "NM_1", "Avg Count": N}, block("{}")),
        "{}",
    ),
    "MetaboAnalyst": (tsv({"Sample": GENES}, block("{}"), under="Label\t0\t0\t1\t1\n"), "{}"),
    "cBioPortal": (tsv({"Hugo_Symbol": GENES, "Entrez_Gene_Id": N}, block("{}")), "{}"),
    "PLINK .traw": (tsv({"CHR": 1, "SNP": GENES, "(C)M": 0, "POS": N, "COUNTED": "A", "ALT": "G"}, block("{}")), "{}"),
    "RES": (
        "Description\tAccession\t"
        + "\t\t".join(SAMPLES)
        + "\n\ta\t\tb\t\tc\t\td\n12\n"
        + "".join(
            f"text\t{gene}\t" + "\tP\t".join(map(str, row)) + "\tA\n" for gene, row in zip(GENES, VALUES, strict=True)
        ),
        "{}",
    ),
}


def as_workbook(text):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for number, line in enumerate(text.splitlines()):
            sheet.write_row(number, 0, line.split("\t"))
    return file.getvalue()


@pytest.mark.parametrize("name", BY_COLUMNS)
def test_an_export_gives_its_samples_and_nothing_else(read, name):
    text, pattern = BY_COLUMNS[name]
    for content in [text, text.replace("\t", ",")] + [as_workbook(text)] * (name != "RES"):
        contents, table = read(content)
        assert (table.ids, table.features) == (list(block(pattern)), GENES)
        assert np.array_equal(table.values, VALUES.T)
        assert np.array_equal(read(content, reading=contents.reading)[1].values, VALUES.T)
    _, turned = read(text, items="rows")
    assert (turned.ids, turned.values.tolist()) == (GENES, VALUES.tolist())


def test_decoys_and_contaminants_are_out_and_zeros_missing_until_the_user_objects(read):
    flags = {"Reverse": ["+"] + [""] * 11, "Potential contaminant": ["", "+"] + [""] * 10}
    text = tsv(GROUPS, block("LFQ intensity {}", VALUES * (SMALL > 1)), block("iBAQ {}", SMALL), flags)
    contents, table = read(text)
    np.testing.assert_array_equal(table.values.T, np.where(SMALL > 1, VALUES, np.nan)[2:])
    assert [(group.names, group.reason) for group in contents.reading.rows] == [
        (["Q0"], "decoys"),
        (["Q1"], "contaminants"),
    ]
    contents.reading.rows[1].role = "feature"
    _, table = read(text, reading=contents.reading, zeros="measured")
    assert np.array_equal(table.values.T, (VALUES * (SMALL > 1))[1:])
    for choice in ({"use_columns": ["ibaq *"]}, {"feature_columns": list(block("iBAQ {}"))}):
        assert np.array_equal(read(text, **choice)[1].values.T, SMALL[2:])
    assert read(text, export="none", ignore_columns=["Peptide*"])[0].n_items == 12


def test_a_count_of_zero_is_no_missing_value(read):
    text = tsv(PROTEINS, block("{} Spectral Count", SMALL - 1)).replace("Q3", "contam_sp|Q3")
    assert np.array_equal(read(text)[1].values.T, np.delete(SMALL - 1, 3, axis=0))


def test_coordinates_and_control_probes_are_no_data(read):
    text = tsv({"peak": GENES, "chrom": N, "chromStart": N * 1000, "chromEnd": N * 1100}, block("{}"))
    assert (read(text)[1].features, read(text, items="columns")[1].ids) == (SAMPLES, SAMPLES)
    text = tsv({"Probe Name": GENES, "Class Name": ["Housekeeping"] * 10 + ["Positive", "Negative"]}, block("{}"))
    assert read(text)[1].features == GENES[:10]


def test_rows_below_the_header_annotate_the_samples(read):
    under = "#!{Type}E\tE\tE\tE\tT\n#!{C:Arm}none\tnone\t-\t+\t\n#!{N:Dose}0\t0\t2.5\tNaN\t\n"
    _, table = read(tsv(block("{}"), {"Name": GENES}, under=under))
    assert table.annotations == {"Arm": ["none", "none", "-", "+"], "Dose": ["0", "0", "2.5", None]}
    _, table = read(
        tsv({"#NAME": range(900, 912)}, block("{}"), under="#CLASS:sex\tf\tm\tf\tm\n#CLASS:arm\t1\t1\t2\t2\n")
    )
    assert (table.features[0], list(table.annotations)) == ("900", ["CLASS:sex", "CLASS:arm"])


@pytest.mark.parametrize(
    ("text", "annotations"),
    [
        (
            "#P\tS\tAge\n#p\ts\ta\n#STRING\tSTRING\tNUMBER\n#1\t1\t1\nPATIENT_ID\tSAMPLE_ID\tx\nP1\ta\t1\nP2\tb\t2\n",
            {"PATIENT_ID": ["P1", "P2"]},
        ),
        (
            "# note\nsample-id\tday\tx\n#q2:types\tcategorical\tnumeric\na\t7\t1\n# gone\n#c\t7\t3\nb\t9\t2\n",
            {"day": ["7", "9"]},
        ),
        ("#SampleID\tBarcode\tx\n#A comment, at length\na\tACG\t1\nb\tTTA\t2\n", {"Barcode": ["ACG", "TTA"]}),
        (
            "label\tGroup\tnumASVs\tx\n1\ta\t1\t1\n1\tb\t1\t2\n2\ta\t1\t8\n2\tb\t1\t9\n",
            {"label": ["1", "1"], "numASVs": ["1", "1"]},
        ),
        ("#FID\tIID\tPHENO1\tx\nF1\ta\t2\t1\nF2\tb\t-9\t2\n", {"#FID": ["F1", "F2"], "PHENO1": ["2", None]}),
        (
            "Run 4,v2\nNPX data\nPanel,P,P,P\nAssay,x,Plate ID,QC Deviation from median\nUniprot ID,Z1,,Inc Ctrl\n"
            "OlinkID,OID1,,\n,,,\na,1,7,0.1\nb,2,7,0.2\nCONTROL_SAMPLE_1,5,7,0\n,,,\nLOD,0.3,,\n"
            "Missing Data freq.,5%,,\nNormalization,Intensity,,\n",
            {"Plate ID": ["7", "7"], "QC Deviation from median": ["0.1", "0.2"]},
        ),
        (
            "SampleID;SampleType;OlinkID;Assay;LOD;NPX\na;SAMPLE;OID1;x;3;1\nb;SAMPLE;OID1;x;3;2\nn;NEGATIVE_CONTROL;OID1;x;3;0\n",
            {"SampleType": ["SAMPLE", "SAMPLE"], "OlinkID": ["OID1", "OID1"]},
        ),
        ("Run\tProtein.Group\tGenes\tPG.MaxLFQ\na\tx\tG\t1\na\tx\tH\t1\nb\tx\tG\t2\n", {}),
        (
            "* Block Type = 96-Well\n\n[Results]\nWell\tOmit\tSample\tTarget\tTask\tCq\n1\tfalse\ta\tx\tUNKNOWN\t1\n"
            "2\ttrue\ta\tx\tUNKNOWN\t9\n3\tfalse\tb\tx\tUNKNOWN\t2\n4\tfalse\t\tx\tNTC\tUndetermined\n5\tfalse\t\t\t\t\n"
            "6\tfalse\tNTC\tx\tUNKNOWN\t39\n\n"
            "Analysis Type\tSingleplex\nRQ Min/Max Confidence Level\t95.0\n",
            {"Well": ["1", "3"], "Omit": ["false", "false"], "Task": ["UNKNOWN", "UNKNOWN"]},
        ),
    ],
)
def test_exports_with_samples_in_rows(read, text, annotations):
    contents, table = read(text)
    assert (table.ids, table.features, table.values.tolist()) == (["a", "b"], ["x"], [[1], [2]])
    assert table.annotations == annotations
    assert read(text, reading=contents.reading)[1].annotations == annotations


def test_assays_that_share_a_name_keep_their_codes(read):
    text = "SampleID,OlinkID,Assay,NPX\n" + "".join(f"{id},OID{n},IL6,{n}.5\n" for id in "ab" for n in (1, 2))
    assert read(text)[1].features == ["OID1", "OID2"]


DISTANCES = [[0, 0.1, 0.2, 0.4], [0.1, 0, 0.3, 0.5], [0.2, 0.3, 0, 0.6], [0.4, 0.5, 0.6, 0]]


@pytest.mark.parametrize(
    "names", [["a", "b", "7", "long_name_of_a_strain"], ["E. coli 1", "B. cereus", "Bacillus_x", "d"]]
)
@pytest.mark.parametrize("part", [lambda i: slice(4), slice, lambda i: slice(i + 1), lambda i: slice(i + 1, 4)])
@pytest.mark.parametrize("between", [" ", "\t", "\n  "])
def test_phylip_distances_in_every_shape(read, refusal, names, part, between):
    gap = "" if " " in names[0] else " "
    rows = [f"{name:10}{gap}" + between.join(f"{d:.4f}" for d in DISTANCES[i][part(i)]) for i, name in enumerate(names)]
    contents, table = read("    4\n" + "\n".join(rows) + "\n")
    assert (contents.type, table.ids, table.values.tolist()) == ("distances", names, DISTANCES)
    assert "declares 6 items" in refusal("    6\n" + "\n".join(rows) + "\n")


@pytest.mark.parametrize(
    "other", [block("{} height", VALUES / 2), block("TPM_{}", VALUES / 3), block("{}.x", SMALL)], ids=str
)
def test_unknown_blocks_are_asked_about(read, refusal, other):
    chosen = block("count_{}") if "TPM_A1" in other else block("{} area")
    text = tsv({"name": GENES}, chosen, other)
    message = refusal(text, items="columns")
    assert all(words in message for words in ("2 blocks", repr(next(iter(other))), "`use_columns`"))
    for choice in ({"use_columns": list(chosen)}, {"feature_columns": list(chosen)}, {"ignore_columns": list(other)}):
        assert read(text, items="columns", **choice)[1].ids == list(chosen)


@pytest.mark.parametrize(
    "column", [{"Charge state": N}, {"RI": N * 300.5}, {"p.value": N / 9}, {"Score": VALUES[:, 0]}]
)
def test_a_column_unlike_the_samples_is_asked_about(read, refusal, column):
    text = tsv({"name": GENES}, column, block("{}"))
    assert f"{next(iter(column))!r} are unlike the samples" in refusal(text, items="columns")
    assert read(text, items="columns", ignore_columns=list(column))[1].ids == SAMPLES
    assert read(text, items="columns", feature_columns=list(column))[0].n_items == 5


def test_groups_of_replicates_and_a_shallow_sample_are_not_asked_about(read):
    text = tsv({"name": GENES}, block("ctrl_{}"), block("drug_{}", VALUES * [3, 3, 3, 0.001]))
    assert read(text, items="columns")[0].n_items == 8


@pytest.mark.parametrize(
    ("details", "samples"),
    [
        ({"Protein.Group": GENES, "Genes": "G", "N.Proteotypic.Sequences": N}, ["N.1", "N.2", "T.1", "Protein.2"]),
        ({"": GENES, **STATISTICS, "KO_vs_WT_stat": N}, ["exp_1", "exp_2", "stat_1", "KO_stat_2"]),
        ({"": GENES, "logFC": N, "AveExpr": N, "t": N}, ["A", "C", "G", "T"]),
        ({"Code Class": "Endogenous", "Name": GENES, "% CV": N}, ["HCV", "HBV", "HIV", "mock"]),
        (PROTEINS, [f"{name} Intensity" for name in ("Combined_1", "Drug_1", "A_Total", "A_Nuclear")]),
        (PEAKS | {"sd1": N * 9.5}, ["SD1", "SD2", "HF1", "HF2"]),
    ],
)
def test_a_sample_named_much_like_an_exports_own_column_stays(read, details, samples):
    assert read(tsv(details, dict(zip(samples, VALUES.T, strict=True))))[1].ids == samples


@pytest.mark.parametrize(
    "headings",
    [("#'chr'", "'start'", "'end'"), ("Chromosome/scaffold name", "Gene start (bp)", "Gene end (bp)"), ("Length",)],
)
def test_coordinates_as_other_programs_head_them_are_no_features(read, headings):
    text = tsv(dict.fromkeys(headings, N * 1000), {"Geneid": GENES}, block("{}"))
    assert (read(text, items="rows")[1].features, read(text, items="columns")[1].ids) == (SAMPLES, SAMPLES)


def test_an_eigenvec_file_needs_no_header(read):
    text = "0 101 0.5 -0.25\n0 102 0.125 0.75\n1 107 -0.5 0.25\n"
    contents, table = read(text, filename="plink.eigenvec")
    assert (table.ids, table.features) == (["101", "102", "107"], ["PC1", "PC2"])
    assert read(text, filename="plink.eigenvec", reading=contents.reading)[1].ids == table.ids


@pytest.mark.parametrize("name", ["Total reads", "Library size", "colSums", "Sum of counts"])
def test_a_total_under_a_longer_name_is_known_by_its_values(read, name):
    frame = pd.DataFrame(VALUES, GENES, SAMPLES)
    for last, kept in ((frame.sum(), []), (frame.mean(), [name])):
        frame.loc[name] = last
        assert read(frame.to_csv(), items="columns")[1].features == GENES + kept
        assert read(frame.T.to_csv())[1].features == GENES + kept


@pytest.mark.parametrize("row", ["LOD (ng/mL)\t0.1\t0.2\t0.3\t0.4\n", "Class\t1\t1\t2\t2\n"])
def test_limits_and_classes_are_no_data_at_either_end(read, row):
    parts = {"id": GENES}, block("{}")
    for text in (tsv(*parts, under=row), tsv(*parts) + row):
        assert (read(text)[1].ids, read(text, items="columns")[1].features) == (GENES, GENES)


def test_blocks_of_counts_and_of_fractions_are_asked_about(refusal):
    text = tsv({"name": GENES}, block("{} raw", SMALL), block("{} scaled", SMALL / 1.7))
    assert "2 blocks" in refusal(text, items="columns")


def test_a_pattern_passes_over_an_exports_own_columns_unless_it_means_them(read):
    text = tsv(GROUPS, {"iBAQ peptides": N}, block("iBAQ {}"), block("LFQ intensity {}"))
    contents, table = read(text, use_columns=["iBAQ *"])
    assert table.ids == read(text, reading=contents.reading)[1].ids == list(block("iBAQ {}"))
    assert read(text, use_columns=["iBAQ p*"], items="rows")[1].features == ["iBAQ peptides"]


@pytest.mark.parametrize("samples", [["L", "M", "H", "K"], ["L", "H", "L_2", "H_2"]])
def test_maxquant_samples_may_be_named_like_labels(read, samples):
    columns = {f"Intensity {sample}": column for sample, column in zip(samples, VALUES.T, strict=True)}
    assert read(tsv(GROUPS, columns))[1].ids == list(columns)


def test_the_totals_of_maxquant_labels_are_no_samples(read):
    totals = {"Intensity L": VALUES.sum(axis=1), "Intensity H": 2 * VALUES.sum(axis=1)}
    channels = block("Intensity L {}") | block("Intensity H {}", 2 * VALUES)
    assert read(tsv(GROUPS, totals, channels))[1].ids == list(channels)


def test_blocks_of_features_are_read_with_a_warning(read):
    text = tsv({"id": GENES}, block("{}_TPM"), block("{}_count", SMALL))
    contents, table = read(text)
    assert len(table.features) == 8
    assert all(words in contents.warnings[0] for words in ("2 blocks", "'A1_TPM'", "'A1_count'", "`use_columns`"))
    assert "blocks" not in str(read(text, use_columns=["*_TPM"])[0].warnings)
    flowers = dict(zip(["sepal_length", "sepal_width", "petal_length", "petal_width"], VALUES.T, strict=True))
    assert "blocks" not in str(read(tsv({"id": GENES}, flowers))[0].warnings)
