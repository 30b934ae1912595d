"""SD files and mol files."""

import re

from consensa.datasets import Upload
from consensa.errors import InvalidInput
from consensa_analysis.readers.choices import choose_columns
from consensa_analysis.readers.molecules.records import Records, annotation, best_id, id_names
from consensa_analysis.readers.record import Record
from consensa_analysis.readers.source import unreadable

_END = re.compile(r"^\$\$\$\$.*\n?", re.MULTILINE)
_TAG = re.compile(r"^>[^<\n]*<([^\n]+)>[^\n]*\n((?:[^\n]*\S[^\n]*(?:\n|\Z))*)", re.MULTILINE)
_COUNTS = re.compile(r"^[ \d]{6,}V[23]000", re.MULTILINE)
_MOST_TAGS = 500


def is_sdf(text: str) -> bool:
    return re.search(r"\nM  END\s", text[:1_000_000] + "\n") is not None


def read_sdf(text: str, options: Upload, record: Record) -> Records:
    """Tags become annotations. The ids are the tag named, else the titles, else a tag named like an id."""
    blocks, lines, line = [], [], 1
    tags: list[dict[str, str]] = []
    for entry in _END.split(text):
        if entry.strip():
            block, end, data = entry.partition("\nM  END")
            blocks.append(f"{_aligned(block)}{end}\n")
            tags.append({name: value.strip() for name, value in _TAG.findall(data)})
            lines.append(line)
        line += entry.count("\n") + 1
    names = record.titles = list(dict.fromkeys(name for values in tags for name in values))
    try:
        choose_columns(record, options)
    except InvalidInput as error:
        reworded = error.detail.replace("The header has no column", "No record has the tag")
        raise InvalidInput(error.code, reworded.replace("Its columns", "The tags")) from error
    if options.annotation_columns:
        others = [tag for tag in record.undecided() if not id_names([names[tag]])]
        record.assign(others, "unused", "not named in `annotation_columns`")
    record.assign(record.undecided(), "annotation", "a tag")
    if len(kept := record.having("id", "annotation")) > _MOST_TAGS:
        raise unreadable(f"The records have over {_MOST_TAGS} different tags. Choose some with `annotation_columns`.")
    columns = {names[tag]: [values.get(names[tag], "") for values in tags] for tag in kept}
    ids, given = [block.partition("\n")[0].strip() for block in blocks], record.having("id")
    name = names[given[0]] if given else best_id(columns, blocks)
    if name and (given or _distinct(columns[name]) > _distinct(ids)):
        ids = columns.pop(name)
        record.assign([] if given else [names.index(name)], "id", "its name")
    return Records("mol", blocks, ids, lines, {name: annotation(cells) for name, cells in columns.items()})


def _aligned(block: str) -> str:
    """Three lines come before the counts. Joining or trimming files adds blank ones, or loses an empty title."""
    counts = _COUNTS.search(block)
    extra = block.count("\n", 0, counts.start()) - 3 if counts else 0
    return "\n" * -extra + block.removeprefix("\n" * extra)


def _distinct(ids: list[str]) -> int:
    return len(set(ids) - {""})
