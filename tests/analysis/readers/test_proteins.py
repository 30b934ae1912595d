"""Reading structures, profiles, alignments and archives."""

import bz2
import csv
import gzip
import io
import lzma
import shutil
import subprocess
import sys
import tarfile
from dataclasses import replace

import numpy as np
import pytest

from consensa.datasets import Upload
from consensa.errors import InvalidInput, TooLarge
from consensa_analysis import readers
from consensa_analysis.readers.source import Source
from consensa_engine.protein.residues import BLOSUM62, GAP, LETTERS, encode
from tests.support.proteins import atom, fasta, files_of, mmcif, pdb, protein, pssm, zipped

ONE, OTHER = protein(1), protein(2)


@pytest.fixture
def read(tmp_path):
    def read(content, name="all.zip", limit=10**8):
        path = tmp_path / "upload"
        content = zipped(content) if isinstance(content, dict) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        contents, proteins = readers.read(Source(path, Upload(filename=name, type="proteins"), limit))
        return {chain.name: chain for chain in proteins.chains}, {each.id: each.reason for each in contents.left_out}

    return read


def contacts_of(chain):
    return {(i + 1, j + 1) for i, j in np.array(chain.pairs()).T[chain.contacts() == 1].tolist()}


@pytest.mark.parametrize("form", ["pdb", "cif"])
def test_a_profile_meets_its_structure_by_sequence_whatever_the_numbers(read, form):
    missing = [0, 1, 2, 20, 21, 22, 23, 49]
    text = pdb(OTHER, "A", shift=50) + "TER\n" + pdb(ONE, "B", first=-7, missing=missing)
    chains, left_out = read({f"X.{form}": text if form == "pdb" else mmcif(text), "x.pssm": pssm(ONE.sequence)})
    assert not left_out
    assert np.flatnonzero(np.isnan(chains["x"].coordinates[:, 0])).tolist() == missing
    assert contacts_of(chains["x"]) == {(i, j) for i, j in ONE.contacts() if not {i - 1, j - 1} & set(missing)}


def test_missing_residues_of_a_repeat_are_put_where_the_chain_breaks(read):
    straight = np.arange(50)[:, np.newaxis] * [3.8, 0, 0]
    repeat = replace(ONE, sequence=ONE.sequence[:20] + "G" * 8 + ONE.sequence[28:], places=straight)
    chains, _ = read({"x.pdb": pdb(repeat, missing=[23, 24]), "x.pssm": pssm(repeat.sequence)})
    assert np.flatnonzero(np.isnan(chains["x"].coordinates[:, 0])).tolist() == [23, 24]


def test_a_tag_and_a_mutation_do_not_stop_the_match(read):
    tagged = "HHHHHH" + ONE.sequence[:30] + "W" + ONE.sequence[31:44]
    chains, _ = read({"x.pdb": pdb(ONE), "x.pssm": pssm(tagged)})
    np.testing.assert_allclose(chains["x"].coordinates[6:], ONE.places[:44], atol=1e-3)


@pytest.mark.parametrize("form", ["pdb", "cif"])
def test_models_alternative_locations_insertion_codes_and_selenomethionine(read, form):
    extra = [
        atom("CB", "SER", 51, (1, 1, 1), altloc="A"),
        atom("CB", "SER", 51, (9, 9, 9), altloc="B"),
        atom("CA", "GLY", 51, (2, 2, 2), code="A"),
        *(atom(name, "MSE", 52, (3, 3, 3), record="HETATM") for name in ("N", "CA", "C", "CB")),
        atom("CB", "ALA", 53, (4, 4, 4)),
        "TER\n",
        atom("CA", "CA", 90, (5, 5, 5), record="HETATM"),
        atom("CA", "GLU", 91, (5, 5, 5), record="HETATM"),
        atom("O", "HOH", 92, (6, 6, 6), record="HETATM"),
    ]
    text = f"MODEL        1\n{pdb(ONE)}{''.join(extra)}ENDMDL\nMODEL        2\n{pdb(ONE, shift=9)}ENDMDL\n"
    chain = read(text if form == "pdb" else mmcif(text), f"x.{form}")[0]["x"]
    assert chain.sequence == ONE.sequence + "SGMA"
    np.testing.assert_allclose(chain.coordinates[:, 0], [*ONE.places[:, 0], 1, 2, 3, 4], atol=1e-3)


@pytest.mark.parametrize("name", ["1abc_B", "1abcB", "1ABC.B"])
def test_a_profile_named_after_a_chain_takes_that_chain_of_the_entry(read, name):
    entry = {"1abc.pdb": pdb(ONE, "A") + "TER\n" + pdb(ONE, "B", shift=40), "1abc.fasta": fasta([ONE.sequence])}
    chains, _ = read(entry | {f"{name}.pssm": pssm(ONE.sequence)})
    assert list(chains) == [name]
    np.testing.assert_allclose(chains[name].coordinates, ONE.places + 40, atol=1e-3)


def test_suffixes_that_scripts_and_browsers_add_do_not_split_a_chain(read):
    chains, left_out = read(
        {"x.pdb.txt": pdb(ONE), "x.fasta.pssm": pssm(ONE.sequence), "x.fa.a3m": fasta(ONE.rows), ".DS_Store": b"\0"}
    )
    assert (list(chains), left_out) == (["x"], {})
    assert (chains["x"].solved, chains["x"].profile.shape, chains["x"].depth > 1) == (50, (50, 20), True)


def test_a_structure_does_not_make_a_fragment_the_query_of_an_alignment(read):
    alignment = {"x.fasta": fasta([*ONE.rows, "-----" + ONE.sequence[5:]])}
    alone, beside = (read(files)[0]["x"] for files in (alignment, alignment | {"x.pdb": pdb(ONE, missing=range(5))}))
    assert (beside.sequence, beside.solved) == (ONE.sequence, 45)
    np.testing.assert_array_equal(beside.alignment, alone.alignment)


@pytest.mark.parametrize("width", [3, 4])
def test_pssm_scores_are_read_even_where_they_touch(read, width):
    scores = np.random.default_rng(0).integers(-13, 13, (50, 20))
    chain = read(pssm(ONE.sequence, scores, width).replace("\n", "\r\n"), "x.pssm")[0]["x"]
    assert chain.sequence == ONE.sequence
    np.testing.assert_array_equal(chain.profile, scores)


ROWS = [ONE.sequence, "--" + ONE.rows[1][2:], ONE.rows[2]]
WIDE = [row[:10] + inserted + row[10:] for row, inserted in zip(ROWS, ["..", "kl", "m."], strict=True)]
BLOCKS = "\n".join("".join(f"s{n}  {row[at : at + 30]}\n" for n, row in enumerate(WIDE)) for at in (0, 30))
ALIGNMENTS = {
    "plain.fasta": fasta(ROWS),
    "lower.fa": "\ufeff" + fasta(ROWS).lower().replace("\n", "\r\n"),
    "gapped.afa": fasta([row.upper().replace(".", "-") for row in WIDE]),
    "x.a2m": fasta(WIDE),
    "x.a3m": "#50\t1\n>aa_dssp\nACDE\n>ss_pred\nCCHH\n" + fasta([row.replace(".", "") for row in WIDE]) + "\0",
    "a3m.fasta": fasta([row.replace(".", "") for row in WIDE]),
    "x.sto": f"# STOCKHOLM 1.0\n#=GF ID x\n{BLOCKS}#=GC RF xxxx\n//\n",
    "clustal.aln": f"CLUSTAL W (1.83)\n\n{BLOCKS}    ** : .\n",
    "bare.aln": "\n".join(ROWS),
    "unnamed": fasta(ROWS),
    "x.msa": fasta(ROWS).replace("\n", "\r"),
}


@pytest.mark.parametrize("name", ALIGNMENTS)
def test_every_form_of_an_alignment_gives_the_same_columns(read, name):
    (chain,) = read(ALIGNMENTS[name], name)[0].values()
    assert chain.sequence == ONE.sequence
    np.testing.assert_array_equal(chain.alignment, [encode(row) for row in ROWS])


def test_the_query_of_an_alignment_need_not_come_first_or_be_whole(read):
    chains, _ = read({"x.fasta": fasta([row[5:] for row in ROWS[::-1]]), "x.pssm": pssm(ONE.sequence)})
    np.testing.assert_array_equal(chains["x"].alignment[0], encode(ONE.sequence))
    np.testing.assert_array_equal(chains["x"].alignment[1], [GAP] * 5 + encode(ROWS[2][5:]).tolist())


def test_hssp_gives_each_chain_its_profile_and_alignment(read):
    order, first, second = "VLIMFWYGAPSTCHRKQEND", ONE.sequence[:20], "C" + OTHER.sequence[:19]
    residues = [*(("A", letter) for letter in first), (" ", "!"), ("B", "a"), *(("B", c) for c in second[1:])]
    aligned = [f"{n:6}{n:5} {c} {letter}".ljust(51) + "w." * (c == "A") for n, (c, letter) in enumerate(residues, 1)]
    shares = [f"{n:5}{n:5} {c}" + "   0" * 5 + " 100" + "   0" * 14 + "    9" for n, (c, _) in enumerate(residues, 1)]
    lines = ["HSSP", "## ALIGNMENTS 1 - 2", " SeqNo", *aligned, "## SEQUENCE PROFILE AND ENTROPY"]
    chains, _ = read("\n".join([*lines, f" SeqNo PDBNo {' '.join(order)} NOCC", *shares, "//"]), "x.hssp")
    assert {name: chain.sequence for name, chain in chains.items()} == {"x_A": first, "x_B": second}
    assert set(chains["x_A"].profile.argmax(axis=1)) == {LETTERS.index("W")}
    np.testing.assert_array_equal(chains["x_A"].alignment, [encode(first), encode("W" * 20)])


def test_what_cannot_be_used_is_listed_and_the_rest_goes_on(read):
    chains, left_out = read(
        files_of({"good": ONE})
        | {"wrong.pdb": pdb(ONE), "wrong.pssm": pssm(OTHER.sequence)}
        | {"mixed.a3m": fasta(ONE.rows), "mixed.pssm": pssm(OTHER.sequence)}
        | {"cut.pssm": pssm(ONE.sequence)[:2000], "ragged.fasta": fasta(["AC-DE", "AC"]), "empty.pdb": ""}
        | {"bad.cif": "data_x\nloop_\n_a 'open", "half.pdb.gz": gzip.compress(pdb(ONE).encode())[:200]}
        | {"tiny.pssm": pssm("ACD"), "__MACOSX/._good.pdb": b"\0\5\x16", "notes.docx": b"PK"}
    )
    assert list(chains) == ["good", "wrong"]
    assert contacts_of(chains["good"]) == ONE.contacts()
    assert chains["wrong"].coordinates is None
    causes = {
        "wrong": "No chain of its structure",
        "mixed": "No row of its alignment",
        "cut.pssm": "not a whole row",
        "ragged.fasta": "Sequence 2 has 2 columns",
        "empty.pdb": "no protein chain",
        "bad.cif": "not valid mmCIF",
        "half.pdb.gz": "cut short",
        "tiny": "3 residues",
        "notes.docx": "not a structure",
    }
    assert set(left_out) == set(causes)
    assert all(cause in left_out[name] for name, cause in causes.items())


def tarred(files, links=()):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
        for name in links:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = tarfile.SYMTYPE, "good.pssm"
            archive.addfile(entry)
    return out.getvalue()


@pytest.mark.parametrize(("suffix", "compress"), [("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress)])
def test_an_archive_and_its_files_may_be_compressed(read, suffix, compress):
    files = {f"x.pdb.{suffix}": compress(pdb(ONE).encode()), "x.pssm": pssm(ONE.sequence).encode()}
    chains, left_out = read(compress(gzip.decompress(tarred(files))), f"all.tar.{suffix}")
    assert (contacts_of(chains["x"]), left_out) == (ONE.contacts(), {})


@pytest.mark.parametrize(("encoding", "mark"), [("utf-8", "\ufeff"), ("utf-16-le", "\ufeff"), ("utf-16-be", "")])
def test_files_saved_on_windows_read_as_clean_ones(read, encoding, mark):
    files = {"x.pdb": pdb(ONE), "x.pssm": pssm(ONE.sequence), "x.fasta": fasta(ROWS)}
    files["index.tsv"] = "id\tfamily_group\nx\tβ-barrel\n"
    saved = {name: (mark + text.replace("\n", "\r\n")).encode(encoding) for name, text in files.items()}
    chains, left_out = read(saved)
    assert (left_out, chains["x"].family) == ({}, "β-barrel")
    np.testing.assert_equal(vars(chains["x"]), vars(read(files)[0]["x"]))


def test_the_reader_starts_without_numba():
    code = "import sys, consensa_analysis.readers.proteins; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_links_and_paths_that_leave_the_archive_are_not_read(read, tmp_path):
    text = pssm(ONE.sequence).encode()
    outside = str(tmp_path / "absolute.pssm")
    chains, left_out = read(tarred({"good.pssm": text, "../up.pssm": text, outside: text}, ["link.pssm"]), "x.tar.gz")
    assert list(chains) == ["good"]
    assert set(left_out) == {"../up.pssm", outside, "link.pssm"}
    assert [path.name for path in tmp_path.iterdir()] == ["upload"]


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("inner", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_the_files_together_cannot_expand_past_the_limit(read, pack, inner):
    with pytest.raises(TooLarge, match="expands past"):
        read(pack({f"{n}.pdb": inner(b" " * 40_000) for n in range(3)}), "upload", limit=100_000)


@pytest.mark.parametrize("content", [b"", b"text", zipped({"x.pdb": pdb(ONE)})[:300], zipped({"notes.txt": "Hello"})])
def test_an_upload_without_a_chain_is_refused(read, content):
    with pytest.raises(InvalidInput, match=r"archive|no usable|empty"):
        read(content)


def test_a_zipped_table_is_told_to_be_unpacked(tmp_path):
    (path := tmp_path / "counts.zip").write_bytes(zipped({"counts.csv": "id,x\na,1\n"}))
    with pytest.raises(InvalidInput, match="unpacked"):
        readers.read(Source(path, Upload(filename=path.name), 10**6))


def test_a_table_is_no_tar_though_its_words_spell_the_mark_of_one(tmp_path):
    (path := tmp_path / "food.csv").write_text(f"id,x\n{'a' * 248},1\nmustard,2\n")
    assert path.read_bytes()[257:262] == b"ustar"
    assert readers.read(Source(path, Upload(), 10**6))[1].ids[1] == "mustard"


def test_the_public_chains_have_the_contacts_and_families_of_their_index(read, shared_data, tmp_path):
    archive = shutil.make_archive(tmp_path / "all", "tar", shared_data / "proteins")
    chains, _ = read((tmp_path / archive).read_bytes(), "all.tar")
    for row in csv.DictReader((shared_data / "proteins/index.tsv").read_text().splitlines(), delimiter="\t"):
        chain = chains[row["id"]]
        assert (len(contacts_of(chain)), chain.family) == (int(row["contacts_sep6"]), row["family_group"])
    sizes = {name: (len(chains[name]), chains[name].solved) for name in ("T0866", "3e7u", "1A8O", "1LCD", "1ppt")}
    assert sizes == {"T0866": (183, 104), "3e7u": (40, 40), "1A8O": (70, 70), "1LCD": (51, 51), "1ppt": (36, 0)}
    assert chains["1ppt"].depth == 16
    uninformed = chains["1TEN_A"]
    assert np.abs(uninformed.profile[:2] - BLOSUM62[encode(uninformed.sequence[:2])]).max() <= 1


@pytest.mark.parametrize("entry", ["1A8O", "1LCD"])
def test_a_public_entry_reads_alike_as_pdb_and_as_mmcif(read, shared_data, entry):
    names = [f"{entry}.{form}.gz" for form in ("pdb", "cif")]
    first, second = (read((shared_data / "proteins/examples" / name).read_bytes(), name)[0][entry] for name in names)
    assert first.sequence == second.sequence
    np.testing.assert_array_equal(first.coordinates, second.coordinates)
