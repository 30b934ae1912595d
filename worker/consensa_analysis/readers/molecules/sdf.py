"""SD files and mol files."""

import re

from consensa.datasets import Upload
from consensa.wording import listing
from consensa_analysis.readers.cells import separated
from consensa_analysis.readers.molecules.records import Records, annotation, id_name
from consensa_analysis.readers.source import unreadable

_END = re.compile(r"^\$\$\$\$.*\n?", re.MULTILINE)
_TAG = re.compile(r"^>[^<\n]*<([^\n]+)>[^\n]*\n((?:[^\n]*\S[^\n]*(?:\n|\Z))*)", re.MULTILINE)
_COUNTS = re.compile(r"^[ \d]{6,}V[23]000", re.MULTILINE)
_MOST_TAGS = 500


def is_sdf(text: str) -> bool:
    return re.search(r"\nM  END\s", text[:1_000_000] + "\n") is not None


def read_sdf(text: str, options: Upload) -> Records:
    """Tags become annotations. The ids are the tag named, else the titles, else a tag named like an id."""
    blocks, lines, line = [], [], 1
    tags: list[dict[str, str]] = []
    for record in _END.split(text):
        if record.strip():
            block, end, data = record.partition("\nM  END")
            blocks.append(f"{_aligned(block)}{end}\n")
            tags.append({name: value.strip() for name, value in _TAG.findall(data)})
            lines.append(line)
        line += record.count("\n") + 1
    names = list(dict.fromkeys(name for found in tags for name in found))
    described = separated(options.annotation_columns or [], lambda name: name in names)
    wanted = [name for name in [options.id_column, *described] if name]
    if absent := [name for name in wanted if name not in names]:
        raise unreadable(f"No record has the tag {listing(absent)}. The tags are {listing(names, 20) or 'none'}.")
    if options.annotation_columns:
        names = [name for name in names if name in wanted or name == id_name(names)]
    if len(names) > _MOST_TAGS:
        raise unreadable(f"The records have over {_MOST_TAGS} different tags. Choose some with `annotation_columns`.")
    columns = {name: [found.get(name, "") for found in tags] for name in names}
    ids = [block.partition("\n")[0].strip() for block in blocks]
    tag = options.id_column or id_name(names)
    if tag and (options.id_column or _distinct(columns[tag]) > _distinct(ids)):
        ids = columns.pop(tag)
    return Records("mol", blocks, ids, lines, {name: annotation(cells) for name, cells in columns.items()})


def _aligned(block: str) -> str:
    """Three lines come before the counts. Joining or trimming files adds blank ones, or loses an empty title."""
    counts = _COUNTS.search(block)
    extra = block.count("\n", 0, counts.start()) - 3 if counts else 0
    return "\n" * -extra + block.removeprefix("\n" * extra)


def _distinct(ids: list[str]) -> int:
    return len(set(ids) - {""})
