"""Flow and mass cytometry's FCS files: which channels are markers, their compensation, and the arcsinh that is due."""

import re
import struct
import warnings
from typing import Any

import flowio
import numpy as np
from flowio.exceptions import FlowIOException

from consensa.datasets import Role
from consensa_analysis.readers.single_cell.matrix import Matrix
from consensa_analysis.readers.source import Source, unreadable
from consensa_engine.arrays import Floats

_DAMAGE = (FlowIOException, ValueError, KeyError, IndexError, TypeError, EOFError, OSError, NotImplementedError)
_DAMAGE_IN_TEXT = (OverflowError, re.error, struct.error)

_NOT_MARKERS: list[tuple[str, Role, str]] = [
    (r"(hdr-)?time\b.*|time\d?|hdr-t", "unused", "time"),
    (
        r"(\w{1,6}[ -])?[a-z]?(fsc|ssc|bsc)(?![a-z]).*|(fs|ss)\d?([ _-].*)?|(forward|side).?scatter.*|lightloss.*",
        "unused",
        "scatter",
    ),
    (
        r"(event|cell)[ _]?length|cent(er|re)|offset|width|residual|bead.?dist|event[ _]?(#|n\w*)|hdr-.*",
        "unused",
        "describes the pulse or the event",
    ),
    (r"sample[ _]?id|file[ _]?(id|n\w*)|label|cluster|population", "annotation", "its name"),
]
"""By a channel's whole name, in any case."""
_COMPENSATED = re.compile(r"(?i)^(FJ)?Comp-|^<(?=.*>$)|>$")
"""How FlowJo marks the channels that it has compensated."""
_ISOTOPE = re.compile(r"\(?[A-Z][a-z]?\d{2,3}\)?D[id]")
_NO_ANTIBODY = re.compile(
    r"(?i)(\d{2,3}[a-z]{1,2}|[a-z]{1,2}\d{2,3}d[id])?[ _-]*"
    r"((eq[ _-]?)?beads?\d?|dna[ _-]?\d?|\d*bckg\d*|background|environ)?"
)
"""A mass channel's label that names only its isotope, or beads, DNA or the background."""

_FLOW, _MASS, _LOG_AMPLIFIED = 150.0, 5.0, 1.0
"""Cofactors. Values from a logarithmic amplifier start at 1, so theirs makes the arcsinh nearly that logarithm."""
_TRANSFORMED_PEAK, _LINEAR_PEAK = 15, 100
"""A logicle or an arcsinh stays below the first. In a file that holds such, a channel past the second is linear."""


def read(source: Source) -> Matrix:
    """The events on a linear scale and compensated. `Matrix.cofactors` says which arcsinh is yet to be taken."""
    flow, values = _events(source)
    channels, labels = [name.strip() for name in flow.pnn_labels], [label.strip() for label in flow.pns_labels]
    is_mass = any(map(_ISOTOPE.fullmatch, channels))
    matrix = Matrix("fcs", values, roles=_roles(channels, labels, is_mass))
    matrix.features = [
        channel if column in matrix.roles or not label else label
        for column, (channel, label) in enumerate(zip(channels, labels, strict=True))
    ]
    if int(flow.text.get("nextdata", "0")):
        matrix.notes.append("The FCS file holds several data sets. The first was read.")
    markers = [column for column in range(len(channels)) if column not in matrix.roles]
    peaks = np.fmax.reduce(np.abs(values), axis=0)
    are_floats = flow.data_type.upper() != "I"
    is_transformed = bool(are_floats and markers and 0 < np.quantile(peaks[markers], 0.75) < _TRANSFORMED_PEAK)
    if is_transformed and source.options.cofactor is None:
        matrix.notes.append("The channels' values show that they were transformed already, so they were left so.")
    _compensate(source, matrix, flow.text, channels, is_transformed)
    for column in range(len(channels)):
        usual = _MASS if is_mass else _LOG_AMPLIFIED if flow.channels[column + 1]["pne"][0] > 0 else _FLOW
        matrix.cofactors[column] = 0 if is_transformed and peaks[column] < _LINEAR_PEAK else usual
    return matrix


def _events(source: Source) -> tuple[Any, Floats]:
    """Many instruments misstate the data's end by a byte, so the count of values is checked in place of offsets."""
    lenient = {"ignore_offset_error": True, "ignore_offset_discrepancy": True, "nextdata_offset": 0}
    try:
        with warnings.catch_warnings(action="ignore"), source.file.open("rb") as file:
            flow = flowio.FlowData(file, **lenient)
        count = flow.event_count * flow.channel_count
        if not flow.event_count:
            raise unreadable("The FCS file holds no events.")
        if flow.events is None or len(flow.events) != count or len(flow.pnn_labels) != flow.channel_count:
            raise ValueError(
                f"it does not hold the {flow.event_count:,} × {flow.channel_count} values that it promises"
            )
        source.check_items(flow.event_count)
        source.check_size(8 * count)
        return flow, flow.as_array()
    except (*_DAMAGE, *_DAMAGE_IN_TEXT) as error:
        raise unreadable(f"The FCS file is damaged or cut short: {error}.") from error


def _roles(channels: list[str], labels: list[str], is_mass: bool) -> dict[int, tuple[Role, str]]:
    """Of the channels that are no markers."""
    roles, names = dict[int, tuple[Role, str]](), set(channels)
    compensated = {_COMPENSATED.sub("", name) for name in channels if _COMPENSATED.search(name)}
    has_antibodies = is_mass and any(
        _ISOTOPE.fullmatch(name) and not _NO_ANTIBODY.fullmatch(label)
        for name, label in zip(channels, labels, strict=True)
    )
    for column, (name, label) in enumerate(zip(channels, labels, strict=True)):
        known = [(role, reason) for sign, role, reason in _NOT_MARKERS if re.fullmatch(sign, name, re.IGNORECASE)]
        if known:
            roles[column] = known[0]
        elif name.endswith(("-H", "-W")) and (
            f"{name[:-2]}-A" in names or (name[-1] == "W" and f"{name[:-2]}-H" in names)
        ):
            roles[column] = "unused", "a second measure of one pulse"
        elif name in compensated:
            roles[column] = "unused", "also there compensated"
        elif has_antibodies and _NO_ANTIBODY.fullmatch(label) and _ISOTOPE.fullmatch(name):
            roles[column] = "unused", "no antibody"
    return roles


def _compensate(
    source: Source, matrix: Matrix, keywords: dict[str, str], channels: list[str], is_transformed: bool
) -> None:
    """In place. Each observed value is the true ones times the spillover matrix, so that is solved for."""
    wanted, values = source.options.compensate, matrix.values
    assert isinstance(values, np.ndarray)
    stated = next(filter(None, (keywords.get(name, "").strip() for name in ("spillover", "spill", "comp"))), "")
    if wanted and not stated:
        raise unreadable("`compensate`: the FCS file has no spillover matrix.")
    if wanted is False or not stated:
        return
    if wanted is None and (is_transformed or any(map(_COMPENSATED.search, channels))):
        matrix.notes.append("The spillover matrix was not applied, since the file was saved after compensation.")
        return
    try:
        columns, spillover = _spillover(stated, channels)
        if np.array_equal(spillover, np.eye(len(columns))):
            return
        if np.linalg.cond(spillover) > 1e8:
            raise ValueError("it has no inverse")
        values[:, columns] = values[:, columns] @ np.linalg.inv(spillover)
    except (ValueError, IndexError, np.linalg.LinAlgError) as error:
        raise unreadable(
            f"The FCS file's spillover matrix cannot be applied: {error}. To go on without, give `compensate=false`."
        ) from error
    matrix.notes.append(f"Compensated {len(columns)} channels by the file's spillover matrix.")


def _spillover(stated: str, channels: list[str]) -> tuple[list[int], Floats]:
    """The keyword holds a count, so many channels by name or by number, and then the matrix by rows."""
    count, *fields = (field.strip() for field in stated.strip(", ").split(","))
    names, numbers = fields[: int(count)], fields[int(count) :]
    if len(numbers) != len(names) ** 2:
        raise ValueError(f"it does not name {count} channels and hold their {count} × {count} numbers")
    if unknown := [name for name in names if name not in channels and not name.isdigit()]:
        raise ValueError(f"the file has no channel {unknown[0]!r}")
    columns = [channels.index(name) if name in channels else int(name) - 1 for name in names]
    return columns, np.array(numbers, np.float64).reshape(len(names), len(names))
