"""The built-in datasets. Each `NAME.txt` here describes and credits one, and `NAME.csv` holds it.

The numeric descriptor sets are samples too.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from consensa.datasets import Sample, Upload
from consensa.errors import NotFound
from consensa.schemas.descriptors import CATALOGUE, NUMERIC_SETS
from consensa_analysis.data import descriptor_sets

_HERE = Path(__file__).parent
_WINE_FEATURES = (
    "alcohol,malic_acid,ash,alcalinity_of_ash,magnesium,total_phenols,flavanoids,nonflavanoid_phenols,"
    "proanthocyanins,color_intensity,hue,od280/od315_of_diluted_wines,proline"
)


def every() -> list[Sample]:
    """Each sample's name and description."""
    paths = sorted(_HERE.glob("*.txt"))
    tables = [Sample(name=path.stem, description=" ".join(path.read_text("utf-8").split())) for path in paths]
    return [*tables, *map(_descriptor_sample, NUMERIC_SETS)]


def names() -> list[str]:
    return [*sorted(path.stem for path in _HERE.glob("*.txt")), *NUMERIC_SETS]


def as_csv(name: str) -> str:
    """The sample, with items in rows and their ids in the column `id`."""
    if name not in names():
        raise NotFound("sample_not_found", f"There is no sample {name!r}. The samples are {', '.join(names())}.")
    if name in NUMERIC_SETS:
        return "\n".join(map(",".join, descriptor_sets.cells(name)))
    return _wine() if name == "wine" else (_HERE / f"{name}.csv").read_text("utf-8")


@contextmanager
def as_file(name: str) -> Iterator[tuple[Path, Upload]]:
    """The sample as a temporary file, and the options with which to read it."""
    text = as_csv(name)
    classes = ["class"] if text.partition("\n")[0].endswith(",class") else None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sample")
        path.write_text(text, encoding="utf-8", newline="")
        yield path, Upload(filename=name, items="rows", id_column="id", annotation_columns=classes)


def _descriptor_sample(name: str) -> Sample:
    listed = CATALOGUE[name]
    return Sample(
        name=name, description=f"{listed.title} of the 20 amino acids. {listed.description} {listed.citation}"
    )


def _wine() -> str:
    """Read from scikit-learn's file, since importing its loader takes longer than the whole job."""
    package = find_spec("sklearn")
    assert package
    assert package.origin
    rows = (Path(package.origin).parent / "datasets/data/wine_data.csv").read_text("utf-8").splitlines()[1:]
    return "\n".join([f"id,{_WINE_FEATURES},class", *(f"wine_{n:03},{row}" for n, row in enumerate(rows, 1))])
