"""What to ask or say before columns are taken as they are: whether they form blocks, and whether one is no sample."""

import re
from collections import Counter, defaultdict

import numpy as np

from consensa.datasets import Upload
from consensa_analysis.readers import names
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.source import ambiguous
from consensa_analysis.readers.table.scan import Scan
from consensa_engine.arrays import Flags
from consensa_engine.numeric.spacing import spread_over

_FAR = 20
"""Sizes that differ by this factor are not of one kind."""


@np.errstate(all="ignore")
def check_columns(cells: Cells, scan: Scan, options: Upload, are_samples: bool) -> None:
    """Refuse to guess among samples that have no role yet. `feature_columns` may have chosen a block.

    Features of several kinds may well belong together, so their blocks get only a warning.
    """
    record, undecided = cells.record, cells.record.undecided()
    columns = record.having("feature") + undecided
    if not undecided or len(columns) < 4:
        return
    header = [cells.header[column] for column in columns]
    if not (families := _families(header)) and not are_samples:
        return
    values = scan.part(columns, spread_over(scan.height, 200))
    sizes = np.nansum(np.abs(values), axis=0) / (~np.isnan(values)).sum(axis=0)
    whole = ~np.asarray((np.floor(values) < values).any(axis=0))
    for blocks in families:
        block_sizes = [np.median(np.nan_to_num(sizes[block])) for block in blocks.values()]
        quantities = {frozenset(_quantities(pattern)) for pattern in blocks}
        differ = (
            len(quantities) > 1
            or max(block_sizes) > _FAR * min(block_sizes) > 0
            or (min(block_sizes) > 0 and {0, 1} <= {whole[block].mean() for block in blocks.values()})
        )
        members = [[columns[place] for place in block] for block in blocks.values()]
        # Pairs, such as the length and width of sepals and petals, are blocks only if they name two quantities.
        if not differ or not (are_samples or len(members[0]) > 2 or sum(map(bool, quantities)) > 1):
            continue
        if are_samples and options.feature_columns and any(set(block).isdisjoint(undecided) for block in members):
            record.assign(undecided, "unused", "outside the chosen block of values")
            return
        if not set(undecided).isdisjoint(np.ravel(members)):
            shown = "; ".join(record.listed(block, 2) for block in members[:6])
            advice = f"with `use_columns`, which takes names or a pattern such as {max(blocks, key=len)!r}."
            start = f"The columns form {len(blocks)} blocks"
            if are_samples:
                raise ambiguous(f"{start} for the same samples: {shown}. Choose one {advice}")
            record.notes.append(f"{start} of unlike values: {shown}. All were read as features; choose one {advice}")
            return
    if not are_samples:
        return
    filled = (~np.isnan(values)).sum(axis=0) - 1
    lower, upper = np.sort(values, axis=0)[[filled // 4, filled - filled // 4], np.arange(len(columns))]
    low, high = (np.median(np.nan_to_num(pick.reduce(values))) for pick in (np.fmin, np.fmax))
    ratios = sizes / np.median(np.nan_to_num(sizes))
    is_far = (ratios > _FAR) | (ratios < 1 / _FAR) | (upper < low) | (lower > high)
    is_far |= whole & (whole.mean() < 0.5) & (2 * sum(bool(re.search(r"\d", name)) for name in header) > len(header))
    places = _unlike(header, is_far & (sizes > 0) & (scan.height >= 10))
    if unlike := sorted({columns[place] for place in places}.intersection(undecided)):
        raise ambiguous(
            f"The columns {record.listed(unlike, 10)} are unlike the samples beside them. Name them in "
            "`ignore_columns` if they describe the rows, or in `feature_columns` if they are samples."
        )


def _families(header: list[str]) -> list[dict[str, list[int]]]:
    """Sets of blocks, largest first. A block is a pattern, such as `* area`, and the places of its names."""
    by_sample: dict[str, dict[str, int]] = defaultdict(dict)
    for place, name in enumerate(header):
        by_sample[name]["*"] = place
        for gap in list(re.finditer(r"[\s_.:|/-]+", name))[:12]:
            by_sample[name[gap.end() :]][f"{name[: gap.end()]}*"] = place
            by_sample[name[: gap.start()]][f"*{name[gap.start() :]}"] = place
    samples: dict[frozenset[str], list[dict[str, int]]] = defaultdict(list)
    for places in by_sample.values():
        samples[frozenset(places)].append(places)
    families = [group for patterns, group in samples.items() if len(patterns) > 1 and len(group) > 1]
    families.sort(key=lambda group: (len(group) * len(group[0]), len(group)), reverse=True)
    return [{pattern: [places[pattern] for places in group] for pattern in group[0]} for group in families[:10]]


def _quantities(name: str) -> list[str]:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return [word.lower() for word in words if names.QUANTITY.fullmatch(word)]


def _unlike(header: list[str], is_far: Flags) -> list[int]:
    """The places of names that are in no series, and are those of a statistic or stand over values unlike the rest."""
    stems = [names.stem(name) for name in header]
    counts, has_digit = Counter(stems), np.array(["0" in stem for stem in stems])
    names_quantity = np.array([bool(_quantities(name)) for name in header])
    if has_digit.mean() > 0.5:
        is_far = is_far & ~has_digit
    elif is_far.mean() > 0.2 or len(header) > 30:
        is_far = np.zeros_like(is_far)
    in_series = np.array([counts[stem] > 1 for stem in stems])
    is_statistic = names_quantity & (names_quantity[in_series if in_series.any() else slice(None)].mean() < 0.5)
    return np.flatnonzero((is_far | is_statistic) & ~in_series).tolist()


def rows_seem_genes(id_heading: str, ids: list[str], features: list[str]) -> bool:
    """Whether the names are those of genes × samples: the ids' heading, the ids themselves, or the columns'."""
    some = [ids[row] for row in spread_over(len(ids), 100)]
    symbols = [id for id in some if names.SYMBOL.fullmatch(id)]
    are_symbols = len(ids) > len(features) and 2 * len({re.split(r"[\d-]", id)[0] for id in symbols}) > len(some)
    return bool(
        names.FEATURE_ID.fullmatch(id_heading)
        or 2 * sum(bool(names.FEATURE_NAME.fullmatch(id)) for id in some) > len(some)
        or 2 * sum(bool(names.SAMPLE_NAME.fullmatch(name)) for name in features[:100]) > len(features[:100])
        or are_symbols
    )
