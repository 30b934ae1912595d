"""A refusal of sequences, proteins or molecules gives what is at fault as fields."""

import pytest

from consensa.errors import InvalidInput

PSSM = "A R N D C Q E G H I L K M F P S T W Y V\n1 A" + " 1" * 20 + "\n2 C 1 1\n"


@pytest.mark.parametrize(
    ("type", "filename", "text", "ids", "lines"),
    [
        ("sequences", "a.fasta", ">a\nACD\n>b\nACD\n>a\nEFG\n", ["a"], [1, 5]),
        ("sequences", "a.fasta", ">a\nAC1\n\n>b\nA?D\n", ["a", "b"], [1, 4]),
        ("molecules", "a.csv", "id,smiles\na,C(C\nb,C1C\n", ["a", "b"], [2, 3]),
        ("proteins", "a.pssm", PSSM, ["a.pssm"], [3]),
        ("proteins", "a.a3m", "\n\n>a\nACD\n>b\nAC\n", ["a.a3m"], [5]),
        ("proteins", "a.fasta", ">a\nACD\n>b\nA?DE\n", ["a.fasta"], [3]),
        ("proteins", "a.sto", "\n# STOCKHOLM 1.0\na ACD\nb AC\n//\n", ["a.sto"], [4]),
        ("proteins", "a.aln", "ACD\n\nACD\nAC\n", ["a.aln"], [4]),
        ("proteins", "a.pdb", "HEADER\nATOM      1  N\n", ["a.pdb"], [2]),
        ("proteins", "a.cif", "data_a\n_a.b 1\n_a.c 'open\n", ["a.cif"], [3]),
    ],
)
def test_the_ids_and_lines_at_fault_are_fields(read, type, filename, text, ids, lines):
    with pytest.raises(InvalidInput) as caught:
        read(text, type=type, filename=filename)

    assert (caught.value.ids, caught.value.lines) == (ids, lines), caught.value.detail
