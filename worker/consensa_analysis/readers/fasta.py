"""The FASTA format, before any meaning is given to its letters."""

import polars as pl

from consensa_analysis.readers.source import unreadable


def parse_fasta(text: str) -> pl.DataFrame:
    """A row for each record. Lines end in a line feed; comments, which start with `;` or `#`, are passed over.

    `id` is the header's first word and `description` the rest; `line` is the header's, from 1. `sequence` has no
    white space, but is otherwise as written: case, gaps and stops are kept. Any of the texts may be empty.
    """
    whole = pl.Series(["\n" + text.removeprefix("\ufeff")]).str.replace_all(r"\n(?:[ \t]*[;#].*|[ \t]+)", "\n")
    pieces: pl.Series = whole.str.split("\n>")[0]
    before = pieces[0]
    if stray := before.lstrip():
        line = before.removesuffix(stray).count("\n")
        raise unreadable(f"Line {line} comes before the first FASTA header, which starts with '>'.", [line])
    if len(pieces) == 1:
        raise unreadable("The file holds no FASTA record.")
    header, body = pieces[1:].str.splitn("\n", 2).struct.unnest().fill_null("")
    words = header.str.strip_chars()
    id = words.str.replace(r"\s.*", "")
    return pl.DataFrame(
        {
            "id": id,
            "description": words.str.strip_prefix(id).str.strip_chars(),
            "sequence": body.str.replace_all(r"\s", ""),
            "line": (pieces.str.count_matches("\n", literal=True) + 1).cum_sum()[:-1],
        }
    )
