"""An archive of one sample's cells or of several, which become one matrix with the annotation `sample`."""

from dataclasses import replace
from importlib import import_module

from consensa.folders import sample_of
from consensa.wording import listing
from consensa_analysis.readers.archives import Archive, open_archive
from consensa_analysis.readers.repeats import made_unique
from consensa_analysis.readers.single_cell import reader_of, tenx
from consensa_analysis.readers.single_cell.matrix import Matrix, Texts, stacked
from consensa_analysis.readers.single_cell.members import member, samples_among
from consensa_analysis.readers.source import Source, unreadable


def read(source: Source) -> Matrix:
    with open_archive(source) as archive:
        names, parts = sorted(samples_among(archive.sizes)), list[Matrix]()
        for name in names:
            parts.append(_read_sample(archive, name))
            source.check_items(sum(len(part.values) for part in parts))
    return parts[0] if len(parts) == 1 else _joined(names, parts)


def _read_sample(archive: Archive, name: str) -> Matrix:
    if name.lower().endswith((".mtx", ".mtx.gz")):
        return tenx.read_folder(archive, name)
    with member(archive, name) as source:
        if (reader := reader_of(source)) not in ("hdf5", "fcs"):
            raise unreadable("It is not in the format that its name says.")
        matrix: Matrix = import_module(f"{__package__}.{reader}").read(source)
    return matrix


def _joined(names: list[str], parts: list[Matrix]) -> Matrix:
    first, samples = parts[0], made_unique([sample_of(name) or name for name in names])
    for name, part in zip(names, parts, strict=True):
        if _columns(part) != _columns(first):
            differing = sorted(set(part.features or []) ^ set(first.features or []))
            how = f", such as {listing(differing, 3)}" if differing else ", or in their order or scale"
            raise unreadable(f"{names[0]!r} and {name!r} differ in their features{how}. Upload them one by one.")
    ids, of_sample = list[str](), Texts()
    for sample, part in zip(samples, parts, strict=True):
        ids += [f"{sample}_{id}" for id in part.ids or range(1, len(part.values) + 1)]
        of_sample += [sample] * len(part.values)
    annotations = {
        name: [cell for part in parts for cell in part.annotations.get(name, [None] * len(part.values))]
        for name in dict.fromkeys(name for part in parts for name in part.annotations)
    }
    heading = "file" if "sample" in annotations else "sample"
    notes = [f"Joined the cells of {listing(samples)}. The annotation {heading!r} tells them apart."]
    return replace(
        first,
        values=stacked([part.values for part in parts]),
        ids=ids,
        annotations={heading: of_sample, **annotations},
        notes=[*notes, *dict.fromkeys(note for part in parts for note in part.notes)],
    )


def _columns(matrix: Matrix) -> object:
    return matrix.values.shape[1], matrix.features, matrix.feature_types, matrix.cofactors, matrix.items
