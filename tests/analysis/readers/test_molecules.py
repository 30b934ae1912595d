"""Molecule files as users save them."""

import gzip
import io

import numpy as np
import pytest
import xlsxwriter
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

from consensa.datasets import Upload
from consensa.errors import InvalidInput
from consensa_analysis.readers import read
from consensa_analysis.readers.source import Source
from consensa_engine.distances.bits import Bits

SMILES = {"007": "CC(=O)Oc1ccccc1C(=O)O", "b": "N#Cc1ccccc1", "c": r"C/C=C\CO", "d": "Cn1cnc2n(C)c(=O)n(C)c(=O)c12"}
MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=1024)
PRINTS = [MORGAN.GetFingerprint(Chem.MolFromSmiles(smiles)) for smiles in SMILES.values()]
TABLE = np.array([list(fingerprint) for fingerprint in PRINTS])


@pytest.fixture
def parse(tmp_path):
    def parse(name, content, **options):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(Source(path, Upload(filename=name, **options), 2**30))

    return parse


def rows(pattern, values=None):
    pairs = zip(SMILES, values or SMILES.values(), strict=True)
    return "".join(pattern.format(id=id, s=value, n=n) for n, (id, value) in enumerate(pairs))


def sd_record(title, smiles, hydrogens=False, **tags):
    molecule = Chem.MolFromSmiles(smiles, sanitize=hydrogens)
    block = Chem.MolToMolBlock(Chem.AddHs(molecule) if hydrogens else molecule, kekulize=hydrogens)
    return title + block + "".join(f">  <{name}>  (1)\n{value}\n\n" for name, value in tags.items()) + "$$$$\n"


def workbook():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([("Compound ID", "Canonical SMILES"), *SMILES.items()]):
            sheet.write_row(number, 0, row)
    return content.getvalue()


def bits_of(molecules):
    return Bits(molecules.words, molecules.length).unpack()


STRUCTURE_FILES = {
    "tabs.smi": rows("{s}\t{id}\n"),
    "spaces.smi": rows("{s}  {id}\r\n"),
    "columns.smi": rows("{s} {id} {n}.5\n"),
    "header.smi": "SMILES Name\n" + rows("{s} {id}\n"),
    "comments.smi": "# made today, by us\n\n" + rows("{s} {id}\n\n"),
    "id_first.smi": rows("{id}\t{s}\n"),
    "commas.smi": rows("{s},{id}\n"),
    "extended.smi": rows("{s} |c:0| {id}\n").replace("CO |c:0|", "CO").replace("|c:0|", "|$;$|"),
    "packed.smi.gz": gzip.compress(rows("{s}\t{id}\n").encode()),
    "wide.smi": rows("{s}\t{id}\n").encode("utf-16"),
    "plain.csv": "id,smiles\n" + rows("{id},{s}\n"),
    "marked.csv": "\ufeffSMILES;pIC50;Name\n" + rows('"{s}";{n},5;{id}\n'),
    "chembl.tsv": "Target ChEMBL ID\tMolecule ChEMBL ID\tSmiles\n" + rows("T\t{id}\t{s}\n"),
    "book.xlsx": workbook(),
    "titles.sdf": "".join(sd_record(id, smiles, True) for id, smiles in SMILES.items()),
    "tags.sdf": "".join(sd_record("", smiles, True, ID=id) for id, smiles in SMILES.items()).replace("\n", "\r\n"),
    "spaced.sdf": "".join(f"\n{sd_record(id, smiles, True)}" for id, smiles in SMILES.items()),
    "trimmed.sdf": "".join(sd_record("", smiles, True, ID=id) for id, smiles in SMILES.items()).removeprefix("\n"),
    "pandas.csv": ",smiles,chembl\n" + rows("{n},{s},{id}\n"),
    "id_first.txt": rows("{id}\t{s}\n"),
    "untitled.csv": "id,mol,x\n" + rows("{id},{s},{n}\n"),
    "no_suffix": "".join(sd_record(id, smiles, True) for id, smiles in SMILES.items()).removesuffix("$$$$\n"),
}
BIT_STRINGS, HEX = [p.ToBitString() for p in PRINTS], [DataStructs.BitVectToFPSText(p) for p in PRINTS]
FINGERPRINT_FILES = {
    "chemfp.fps": "#FPS1\n#num_bits=1024\n#type=RDKit-Morgan/1\n" + rows("{s}\t{id}\n", HEX),
    "bits.csv": "id,fingerprint\n" + rows("{id},{s}\n", BIT_STRINGS),
    "hex.csv": "name,ecfp\n" + rows("{id},{s}\n", [text.upper() for text in HEX]),
    "bits.txt": rows("{id} {s}\n", BIT_STRINGS),
    "hex.txt": rows("{s}\t{id}\n", HEX),
    "columns.csv": f"id,active,{','.join(f'fp{n}' for n in range(1024))}\n"
    + rows("{id},1,{s}\n", [",".join(text) for text in BIT_STRINGS]),
    "numbered_label.csv": f"id,CYP3A4,{','.join(f'fp{n}' for n in range(1024))}\n"
    + rows("{id},1,{s}\n", [",".join(text) for text in BIT_STRINGS]),
    "headless_columns.csv": rows("{id},{s}\n", [",".join(text) for text in BIT_STRINGS]),
}


@pytest.mark.parametrize("name", STRUCTURE_FILES)
def test_every_form_of_a_file_gives_the_same_molecules(parse, name):
    contents, molecules = parse(name, STRUCTURE_FILES[name])
    assert (contents.type, contents.left_out, contents.warnings) == ("molecules", [], [])
    assert molecules.ids == list(SMILES)
    assert np.array_equal(bits_of(molecules), TABLE)


@pytest.mark.parametrize("name", FINGERPRINT_FILES)
def test_every_form_of_ready_fingerprints_gives_the_same_bits(parse, name):
    contents, molecules = parse(name, FINGERPRINT_FILES[name], type="molecules")
    assert (molecules.ids, molecules.smiles, contents.left_out) == (list(SMILES), None, [])
    assert np.array_equal(bits_of(molecules), TABLE)


def test_fingerprints_of_counts_are_not_cut_down_to_the_columns_that_look_like_bits(parse):
    text = f"id,{','.join(f'fp{n}' for n in range(12))}\n" + rows("{id},3,2,0,0,1,0,1,0,0,1,1,0\n")
    with pytest.raises(InvalidInput, match=r"'fp0', 'fp1' are named like the bits.*type=table"):
        parse("a.csv", text, type="molecules")


def test_strings_of_bits_are_never_taken_for_numbers(parse):
    assert np.array_equal(bits_of(parse("a.csv", "id,ecfp4\n" + rows("{id},{s}\n", BIT_STRINGS))[1]), TABLE)


def test_a_table_without_a_header_or_with_an_odd_one_is_read_when_declared(parse):
    assert parse("a.csv", rows("{s},{id}\n"), type="molecules")[1].ids == list(SMILES)
    assert parse("a.csv", rows("{s},{id}\n"), type="molecules", header_line=0)[1].ids == list(SMILES)
    assert parse("a.csv", "Nr,Formel\n" + rows("{id},{s}\n"), smiles_column="formel")[1].ids == list(SMILES)


def test_names_keep_their_spaces_and_molecules_without_one_are_numbered(parse):
    assert parse("a.smi", "CC(=O)O acetic acid, glacial\nCCO ethanol\n")[1].ids == ["acetic acid, glacial", "ethanol"]
    assert parse("a.smi", "CCO\nC(\nCCN\n")[1].ids == ["1", "3"]
    assert parse("a.smi", "CCO")[1].smiles == ["CCO"]


def test_unreadable_structures_are_listed_and_the_rest_stay_aligned(parse):
    text = "id,smiles,active\na,C1CC,1\nb,CCO,0\n\nc,,1\nd,C(C)(C)(C)(C)C,1\ne,CCN,1\nf,CC O,0\ng,CCé,0\nh,c1cccc1,0\n"
    contents, molecules = parse("a.csv", text)
    assert [(r.id, r.line) for r in contents.left_out] == [("a", 2), ("c", 5), ("d", 6), ("f", 8), ("g", 9), ("h", 10)]
    assert "valence" in contents.left_out[2].reason
    assert (molecules.ids, molecules.smiles) == (["b", "e"], ["CCO", "CCN"])
    assert molecules.annotations == {"active": ["0", "1"]}
    assert "Left out 6 of 8 records: 'a' on line 2" in contents.warnings[0]


@pytest.mark.parametrize("first", ["C1CC", "not_a_molecule", "not_a_smiles", "INVALID_SMILES"])
def test_a_faulty_first_line_is_not_taken_for_a_header(parse, first):
    contents, molecules = parse("a.smi", f"{first} a\nCCO b\nCCN c\n")
    assert ([(record.id, record.line) for record in contents.left_out], molecules.ids) == ([("a", 1)], ["b", "c"])


def test_a_doubtful_header_is_reported(parse):
    assert "Line 1, which holds 'xyz', was read as the header" in parse("a.smi", "xyz bad_id\nCCO b\n")[0].warnings[0]


def test_structures_are_preferred_to_columns_of_yes_and_no(parse):
    text = f"mol,{','.join(f'assay{n}' for n in range(12))}\n" + f"{SMILES['d']}{',0,1' * 6}\n" * 9
    _, molecules = parse("a.csv", text)
    assert (molecules.smiles, len(molecules.annotations)) == ([SMILES["d"]] * 9, 12)


@pytest.mark.parametrize(
    ("name", "text", "first"),
    [
        ("a.csv", "Number,SMILES\n" + "".join(f"{700 + n},CCO\n" for n in range(20)), ["700", "701"]),
        ("a.csv", "SMILES,Weight\n" + "".join(f"CCO,{700 + n}\n" for n in range(20)), ["1", "2"]),
        ("a.csv", "Catalog,SMILES\n" + "".join(f"Z{n or 1},CCO\n" for n in range(20)), ["Z1", "Z1-2"]),
        ("a.smi", "".join(f"CCO m{n} 1\n" for n in range(20)) + "CCN untested\n", ["m0", "m1"]),
    ],
    ids=["numbers", "measurements", "one repeat", "one short line"],
)
def test_ids_are_found_without_a_telling_name_and_despite_a_flaw(parse, name, text, first):
    assert parse(name, text)[1].ids[:2] == first


def test_a_faulty_sd_record_is_listed_by_its_first_line(parse):
    good, bad = sd_record("a", "CCO", pIC50=5), sd_record("b", "C(C)(C)(C)(C)C", pIC50=6)
    contents, molecules = parse("a.sdf", good + bad + "cut\nshort\n$$$$\n" + sd_record("c", "CCN", pIC50=7, note="x"))
    lines = [good.count("\n") + 1, (good + bad).count("\n") + 1]
    assert [(record.id, record.line) for record in contents.left_out] == list(zip(["b", "cut"], lines, strict=True))
    assert (molecules.ids, molecules.annotations) == (["a", "c"], {"pIC50": ["5", "7"], "note": [None, "x"]})


def test_commas_separate_the_chosen_tags(parse):
    _, molecules = parse("a.sdf", sd_record("a", "CCO", x=1, y=2, z=3), annotation_columns=["x,z"])
    assert molecules.annotations == {"x": ["1"], "z": ["3"]}


def test_duplicates_are_flagged_and_kept_but_stereoisomers_are_not_duplicates(parse):
    contents, molecules = parse("a.smi", "CCO a\nC[C@H](N)O b\nOCC c\nC[C@@H](N)O d\nCCO.Cl e\n")
    assert molecules.duplicate_of.tolist() == [-1, -1, 0, -1, 0]
    assert contents.facts.counts == {"structures": 5, "stripped": 1, "duplicates": 2, "empty": 0, "left_out": 0}
    assert contents.facts.n_distinct == 2
    assert contents.warnings[1] == "Kept duplicates of an earlier structure: 'c', 'e'."


def test_repeated_and_missing_ids_become_distinct_and_are_reported(parse):
    contents, molecules = parse("a.smi", "C a\nN a\nO a-2\nS\nP 4\nCC a\n")
    assert molecules.ids == ["a", "a-3", "a-2", "4-2", "4", "a-4"]
    assert len(contents.warnings) == 2


def test_empty_fingerprints_are_kept_and_those_of_another_length_left_out(parse):
    contents, molecules = parse("a.fps", "#FPS1\n#num_bits=12\n0000\ta\n010f\tb\n01\tc\nzz00\td\n00f0\te\n")
    assert (molecules.ids, molecules.length, contents.facts.zero_items) == (["a", "b"], 12, ["a"])
    assert np.flatnonzero(bits_of(molecules)[1]).tolist() == [0, 8, 9, 10, 11]
    assert [(record.id, record.line) for record in contents.left_out] == [("c", 5), ("d", 6), ("e", 7)]
    assert "Kept empty fingerprints" in contents.warnings[-1]


def test_a_huge_structure_is_left_out(parse):
    assert "1,000 heavy atoms" in parse("a.smi", f"CCO a\n{'C' * 1001} b\n")[0].left_out[0].reason


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.smi", "", {}, "empty"),
        ("a.smi", "SMILES Name\n", {}, "no molecule"),
        ("a.sdf", "hello\n", {}, "No molecule could be read: 'hello' on line 1"),
        ("a.csv", "id,smiles\na,C(\n", {}, "No molecule could be read"),
        ("a.csv", "id,x\na,1.5\n", {"type": "molecules"}, "smiles_column"),
        ("a.csv", "id,smiles\na,C\n", {"smiles_column": "structure"}, "no column 'structure'"),
        ("a.sdf", sd_record("a", "C", x=1), {"id_column": "y"}, "No record has the tag 'y'"),
    ],
)
def test_a_file_without_molecules_is_refused_with_the_cause(parse, name, content, options, message):
    with pytest.raises(InvalidInput, match=message):
        parse(name, content, **options)


@pytest.mark.parametrize(("name", "count"), [("cdk2.sdf", 47), ("bzr.sdf", 163)])
def test_public_sd_files_give_rdkits_names_and_fingerprints(parse, shared_data, name, count):
    path = shared_data / "molecules" / name
    _, molecules = parse(name, path.read_bytes())
    expected = list(Chem.SDMolSupplier(str(path)))
    assert len(expected) == count
    assert molecules.ids == [molecule.GetProp("_Name") for molecule in expected]
    assert np.array_equal(bits_of(molecules), [MORGAN.GetFingerprintAsNumPy(molecule) for molecule in expected])
