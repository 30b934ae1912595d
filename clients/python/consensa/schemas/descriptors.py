"""The built-in amino-acid descriptor sets: their names and their papers."""

from collections.abc import Iterable
from typing import Literal, get_args

from pydantic import BaseModel, Field

from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.spec import Inputs

RESIDUES = "ACDEFGHIKLMNPQRSTVWY"
"""The 20 standard amino acids, in the order of every table's rows."""
_CODES = "Ala Cys Asp Glu Phe Gly His Ile Lys Leu Met Asn Pro Gln Arg Ser Thr Val Trp Tyr"
THREE_LETTERS = dict(zip(_CODES.split(), RESIDUES, strict=True))

NumericSet = Literal[
    "z-scales-3",
    "z-scales-5",
    "z-scales-binned",
    "vhse",
    "t-scales",
    "st-scales",
    "ms-whim",
    "fasgai",
    "blosum",
    "protfp-pca3",
    "protfp-pca5",
    "protfp-pca8",
]
SetName = Literal[NumericSet, "protfp-feature"]
NUMERIC_SETS: tuple[NumericSet, ...] = get_args(NumericSet)

VAN_WESTEN = (
    "van Westen GJP et al. (2013). Benchmarking of protein descriptor sets in proteochemometric modeling (part 1): "
    "comparative study of 13 amino acid descriptor sets. Journal of Cheminformatics 5:41. doi:10.1186/1758-2946-5-41."
)
_SANDBERG = "Sandberg et al. (1998). Journal of Medicinal Chemistry 41:2481. doi:10.1021/jm9700575."


class Listing(BaseModel):
    """What is known of a set without reading its values."""

    title: str
    description: str
    citation: str
    n_components: int


def _listed(title: str, n_components: int, description: str, citation: str) -> Listing:
    return Listing(title=title, description=description, citation=citation, n_components=n_components)


_Z = "principal components of 26 physicochemical properties"
_PROTFP = "principal components of 58 AAindex properties"

CATALOGUE: dict[str, Listing] = {
    "z-scales-3": _listed("Z-scales (3)", 3, f"Lipophilicity, bulk and polarity: the first 3 {_Z}.", _SANDBERG),
    "z-scales-5": _listed("Z-scales (5)", 5, f"The first 5 {_Z}.", _SANDBERG),
    "z-scales-binned": _listed(
        "Z-scales (Binned)", 19, "The 5 Z-scales, each cut into 3 or 4 classes by rising value, as bits.", VAN_WESTEN
    ),
    "vhse": _listed(
        "VHSE",
        8,
        "2 hydrophobic, 2 steric and 4 electronic principal components of 50 properties.",
        "Mei et al. (2005). Biopolymers 80:775. doi:10.1002/bip.20296.",
    ),
    "t-scales": _listed(
        "T-scales",
        5,
        "5 principal components of 67 topological descriptors.",
        "Tian et al. (2007). Journal of Molecular Structure 830:106. doi:10.1016/j.molstruc.2006.07.004.",
    ),
    "st-scales": _listed(
        "ST-scales",
        8,
        "8 principal components of 827 structural and topological descriptors.",
        "Yang et al. (2010). Amino Acids 38:805. doi:10.1007/s00726-009-0287-y.",
    ),
    "ms-whim": _listed(
        "MS-WHIM",
        3,
        "3 principal components of 36 measures of the electrostatic potential on the molecular surface.",
        "Zaliani and Gancia (1999). Journal of Chemical Information and Computer Sciences 39:525. "
        "doi:10.1021/ci980211b.",
    ),
    "fasgai": _listed(
        "FASGAI",
        6,
        "6 factors of 335 physicochemical properties.",
        "Liang and Li (2007). QSAR & Combinatorial Science 26:754. doi:10.1002/qsar.200630145.",
    ),
    "blosum": _listed(
        "BLOSUM",
        10,
        "10 indices derived from the BLOSUM62 substitution matrix.",
        "Georgiev (2009). Journal of Computational Biology 16:703. doi:10.1089/cmb.2008.0173.",
    ),
    "protfp-pca3": _listed("ProtFP (PCA3)", 3, f"The first 3 {_PROTFP}.", VAN_WESTEN),
    "protfp-pca5": _listed("ProtFP (PCA5)", 5, f"The first 5 {_PROTFP}.", VAN_WESTEN),
    "protfp-pca8": _listed("ProtFP (PCA8)", 8, f"The first 8 {_PROTFP}.", VAN_WESTEN),
    "protfp-feature": _listed(
        "ProtFP (Feature)", 1, "A hash of each residue's 58 properties: a label, not a quantity.", VAN_WESTEN
    ),
}


class DescriptorSet(Listing):
    """A built-in set, with its published values."""

    name: str
    numeric: bool = Field(description="False if the values are labels. A numeric set is also a sample.")
    components: list[str]
    values: dict[str, list[int] | list[float]] = Field(description="The components, by one-letter code.")


def citations_of(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([VAN_WESTEN, *(CATALOGUE[name].citation for name in names)]))


def residue_table(inputs: Inputs, id: str) -> Dataset:
    """A user's table of the amino acids, which may be its rows or its columns."""
    dataset = inputs.dataset(id, "table")
    if max(dataset.n_items, dataset.n_features) < len(RESIDUES):
        raise InvalidInput(
            "missing_residues",
            f"{dataset.filename} is {dataset.n_items} × {dataset.n_features}, so it cannot hold all 20 amino acids.",
        )
    return dataset


def n_properties(dataset: Dataset) -> int:
    """About how many values each residue has in a `residue_table`."""
    return dataset.n_items * dataset.n_features // len(RESIDUES)
