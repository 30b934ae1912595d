"""CLS: the classes of a GCT file's samples, by position."""

import re

from consensa_analysis.readers.source import unreadable

_CATEGORICAL = re.compile(r"\s*(\d{1,9})[ \t]+(\d{1,9})[ \t]+1[ \t]*\n\s*#(.*)\n")
_NUMERIC = re.compile(r"\s*#numeric\s*\n", re.IGNORECASE)


def is_cls(text: str) -> bool:
    return bool(_CATEGORICAL.match(text) or _NUMERIC.match(text))


def read_cls(text: str) -> dict[str, list[str | None]]:
    """A label is a class's name, or its number from 0; other labels take the names in order of appearance."""
    if numeric := _NUMERIC.match(text):
        profiles = [part.partition("\n") for part in text[numeric.end() :].split("#")[1:]]
        if len({len(values.split()) for _, _, values in profiles}) != 1 or not profiles[0][2].split():
            raise unreadable("Each profile of a numeric CLS file needs one value for each sample.")
        return {name.strip(): [*values.split()] for name, _, values in profiles}
    match = _CATEGORICAL.match(text)
    if not match:
        raise unreadable("A CLS file starts with `SAMPLES CLASSES 1`, then a line `# NAME NAME …`.")
    names, labels = match[3].split(), text[match.end() :].split()
    seen = list(dict.fromkeys(labels))
    if len(labels) != int(match[1]) or len(names) != int(match[2]) or not 0 < len(seen) <= len(names):
        raise unreadable(
            f"Line 1 of the CLS file declares {match[1]} samples in {match[2]} classes, but it names {len(names)} "
            f"classes and has {len(labels)} labels of {len(seen)} kinds."
        )
    by_number = {str(number): name for number, name in enumerate(names)}
    readings = ({name: name for name in names}, by_number, dict(zip(seen, names, strict=False)))
    reading = next(reading for reading in readings if reading.keys() >= set(seen))
    return {"class": [reading[label] for label in labels]}
