"""Reading sequences, and `encode_sequences` against its definitions."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from consensa.errors import ConsensaError
from consensa.kinds.consensus import Consensus
from consensa.kinds.encode_sequences import EncodeSequences
from consensa_analysis.data import descriptor_sets
from consensa_analysis.readers.fasta import parse_fasta
from testbed.data import file_of, sheet_of, upload_fasta, upload_file
from tests.support.examples.encode_sequences import peptides

Z = {residue: np.array(values) for residue, values in descriptor_sets.get("z-scales-3").values.items()}


@pytest.fixture
def encode(local, tmp_path):
    def run(dataset, **parameters):
        dataset = upload_fasta(local, dataset) if isinstance(dataset, dict) else dataset
        result = local.run(EncodeSequences(dataset=dataset.id, **{"descriptors": "z-scales-3", **parameters}))
        return result, sheet_of(local, result, "encoded.csv", tmp_path).set_index("id")

    return run


def test_aligned_sequences_go_by_position_under_the_stated_rule(encode):
    result, table = encode({"a": "W-UOC", "b": "bzjx."})
    rule = [
        [Z["W"], np.zeros(3), Z["C"], Z["K"], Z["C"]],
        [(Z["D"] + Z["N"]) / 2, (Z["E"] + Z["Q"]) / 2, (Z["I"] + Z["L"]) / 2, sum(Z.values()) / 20, np.zeros(3)],
    ]
    np.testing.assert_allclose(table, np.reshape(rule, (2, 15)))
    assert table.at["a", "p3_Z2"] == Z["C"][1]
    assert (result.method, result.gaps, result.nonstandard) == ("position", 2, dict.fromkeys("BJOUXZ", 1))


def test_mean_and_covariance_follow_their_definitions(encode):
    sequences = {**peptides(3), "gapped": "--AC-DEF-", "two": "KW", "one": "G"}
    (result, means), (_, covariances) = encode(sequences), encode(sequences, method="acc", max_lag=2)
    assert result.method == "mean"
    for id, letters in sequences.items():
        rows = np.array([Z[letter] for letter in letters.replace("-", "")])
        np.testing.assert_allclose(means.loc[id], rows.mean(axis=0), atol=1e-12)
        expected = [rows[:-lag].T @ rows[lag:] / max(len(rows) - lag, 1) for lag in (1, 2)]
        np.testing.assert_allclose(covariances.loc[id], np.ravel(expected), atol=1e-12)
    assert covariances.at["two", "lag1_Z1_Z3"] == pytest.approx(Z["K"][0] * Z["W"][2])


def test_labels_become_indicators_and_never_quantities(encode):
    _, table = encode({"a": "AAAC", "b": "W"}, descriptors="protfp-feature")
    assert table.loc["a"][lambda row: row != 0].to_dict() == {"is_A": 0.75, "is_C": 0.25}


def test_an_own_set_encodes_as_the_built_in_one(local, encode):
    own = local.upload(pd.DataFrame(Z, ["Z1", "Z2", "Z3"]).iloc[:, ::-1].rename_axis("id"))
    sequences = peptides(2)
    assert encode(sequences, descriptors=None, descriptor_table=own.id)[1].equals(encode(sequences)[1])


@pytest.mark.parametrize(
    ("filename", "text", "options"),
    [
        ("p.fa", "\ufeff; note\r\n>1 first\r\nacd\r\nEF*\r\n\r\n>2\r\nKL MN\r\n>3\r\nKLMN", {}),
        ("p.txt", ">1\nACDEF\n>2\nKLMN\n>3\nKLMN\n", {}),
        ("p.csv", "id,sequence\n1,ACDEF\n2,KLMN\n3,KLMN\n", {}),
        ("p.csv", "Peptide\nACDEF\nKLMN\nKLMN\n", {}),
        ("p.csv", "motif,activity\nACDEF,1.5\nKLMN,2\nKLMN,3\n", {"type": "sequences"}),
        ("p.txt", "ACDEF\nKLMN\n\nKLMN\n", {"type": "sequences"}),
        ("p.tsv", "id\tmass\tsequence\tpI\tlab\n1\t583.6\tACDEF\t3.7\tx\n2\t504\tKLMN\t9\ty\n3\t505\tKLMN\t9\tx\n", {}),
    ],
)
def test_every_form_of_file_gives_the_same_table(local, encode, filename, text, options):
    _, table = encode(upload_file(local, text, filename, **options))
    assert table.index.tolist() == ["1", "2", "3"]
    np.testing.assert_allclose(table, [sum(map(Z.get, s)) / len(s) for s in ("ACDEF", "KLMN", "KLMN")], atol=1e-12)


def test_what_is_no_sequence_is_left_out_with_its_line(local, encode, tmp_path):
    result, table = encode({"good": "ACD", "stop": "AC*D", "empty": "--", "accent": "ACß"})
    assert [(entry.id, entry.line) for entry in result.left_out] == [("stop", 3), ("empty", 5), ("accent", 7)]
    assert table.index.tolist() == ["good"]
    assert b"Position 3 holds" in file_of(local, result, "report.html", tmp_path)


@pytest.mark.parametrize(("name", "parameters"), [("Sequence", {}), ("motif", {"sequence_column": "motif"})])
def test_sequences_that_were_read_as_a_tables_ids_are_encoded(local, encode, name, parameters):
    dataset = upload_file(local, f"{name},host,mass,pI\nGK,HUMAN,1.5,2\nWA,MOUSE,2.5,3\n", "p.csv")
    _, table = encode(dataset, **parameters)
    np.testing.assert_allclose(table.loc["WA"], np.concatenate([Z["W"], Z["A"]]))


def test_na_is_a_dipeptide_among_dipeptides_and_missing_among_longer_ones(local, encode):
    short, table = encode(upload_file(local, "id,sequence\na,GK\nb,NA\nc,\n", "p.csv"))
    np.testing.assert_allclose(table.loc["b"], np.concatenate([Z["N"], Z["A"]]))
    assert "Read 'NA' as residues" in short.warnings[-1]
    long, _ = encode(upload_file(local, "id,sequence\na,GKLM\nb,NA\n", "p.csv"))
    assert [entry.id for entry in short.left_out + long.left_out] == ["c", "b"]


def test_fasta_records_keep_their_lines_among_comments_and_blanks():
    text = "; note\n\n  >a  two words \nAC D\n # more\nEF\n>\n>b\tx>y\n\nK\n>c"
    expected = [("a", "two words", "ACDEF", 3), ("", "", "", 7), ("b", "x>y", "K", 8), ("c", "", "", 11)]
    assert parse_fasta(text).rows() == expected
    with pytest.raises(ConsensaError, match="Line 3 comes before"):
        parse_fasta("; note\n\nACD\n>a\nACD")


def test_whole_headers_are_the_ids_where_first_words_repeat(local):
    assert upload_fasta(local, {"peptide 1": "ACD", "peptide 2": "EF"}).first_ids == ["peptide 1", "peptide 2"]


def test_dna_is_pointed_out(local):
    assert "DNA" in upload_fasta(local, {"gene": "ACGT" * 20}).warnings[0]


@pytest.mark.parametrize(
    ("text", "message"), [(">a\nAC\n>a\nDE\n", "lines 1 and 3"), (">a\n\n", "no residues"), ("x,y\n1,2\n", "No column")]
)
def test_an_unusable_file_is_refused_with_its_cause(local, text, message):
    with pytest.raises(ConsensaError, match=message):
        upload_file(local, text, "p.txt", type="sequences")


@pytest.mark.parametrize(
    ("parameters", "code"),
    [({"method": "position"}, "not_aligned"), ({"nonstandard": "refuse"}, "nonstandard_residues")],
)
def test_doomed_jobs_are_refused_at_submission(local, parameters, code):
    with pytest.raises(ConsensaError) as refused:
        local.submit(EncodeSequences(dataset=upload_fasta(local, {"a": "ACX", "b": "AC"}).id, **parameters))
    assert refused.value.problem.code == code


def test_clustering_peptides_is_two_calls(local):
    encoded = local.run(EncodeSequences(dataset=upload_fasta(local, peptides()).id))
    result = local.run(Consensus(dataset=encoded.dataset, k=3, resamples=50, null_references=0))
    assert adjusted_rand_score(np.repeat(range(3), 20), result.clusters) == 1


def test_three_letter_codes_are_not_read_letter_by_letter(encode):
    forms = ["AGK", "Ala-Gly-Lys", "AlaGlyLys", "ALA-GLY-LYS", "Ala Gly Lys"]
    result, table = encode({f"p{number}": form for number, form in enumerate(forms)})
    np.testing.assert_allclose(table, [np.concatenate([Z["A"], Z["G"], Z["K"]])] * 5)
    assert "three-letter" in result.warnings[0]


def test_end_groups_and_other_residues_are_not_read_as_letters(encode):
    result, table = encode({"aligned": "ALA-GLY", "a": "H-GKL-OH", "b": "Ac-GKL", "c": "Ala-Orn-Lys", "d": "GKL-NH2"})
    assert [entry.id for entry in result.left_out] == ["a", "b", "c", "d"]
    assert table.shape == (1, 7 * 3)


@pytest.mark.parametrize("type", ["sequences", "annotations"])
def test_the_column_asked_for_is_the_one_encoded(local, encode, type):
    dataset = upload_file(local, "id,sequence,cdr3\na,KKLMN,W\nb,ACD,G\n", "p.csv", type=type)
    result, table = encode(dataset, sequence_column="cdr3")
    assert result.method == "position"
    np.testing.assert_allclose(table, [Z["W"], Z["G"]])
    assert encode(dataset, sequence_column="sequence")[0].lengths.longest == 5
    with pytest.raises(ConsensaError, match="no column 'cdr'"):
        encode(dataset, sequence_column="cdr")


def test_annotation_columns_are_not_taken_for_sequences(local):
    text = "id,allele,epitope\na,HLA-A,KKLMN\nb,HLA-B,ACD\n"
    with pytest.raises(ConsensaError, match="annotation_columns"):
        upload_file(local, text, "p.csv", type="sequences")
    assert upload_file(local, text, "p.csv", type="sequences", annotation_columns=["allele"]).annotations == ["allele"]
