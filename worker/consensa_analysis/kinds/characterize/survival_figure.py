"""Kaplan-Meier curves, as a paper shows them."""

from collections.abc import Sequence

import numpy as np

from consensa.kinds.characterize import Curve
from consensa_analysis.report.figures.axes import Axes, round_ticks
from consensa_analysis.report.figures.drawing import FONT, SMALL_FONT, Drawing
from consensa_analysis.report.figures.labels import short, text_width
from consensa_analysis.report.figures.style import cluster_colour
from consensa_analysis.report.phrases import p_phrase
from consensa_analysis.report.sampling import evenly
from consensa_engine.arrays import Floats

MOST_BANDS = 8
"""With more curves, bands would hide them all."""
_WIDTH, _MOST_STEPS, _MOST_TICKS = 275, 600, 150
_Z_95 = 1.959963984540054


def kaplan_meier_figure(curves: Sequence[Curve], time_name: str, p_value: float) -> Drawing:
    """With 95% bands, a tick at each censoring, the log-rank p-value, and the numbers at risk below."""
    longest = max(curve.times[-1] for curve in curves) or 1
    drawing, axes = Drawing(), Axes(_WIDTH, 185, (0, 1.03 * longest), (0, 1.03))
    if len(curves) <= MOST_BANDS:
        for curve in curves:
            (times, lower), (_, upper) = (_steps(curve.times, limit) for limit in confidence_band(curve))
            drawing.band(axes.x(times), axes.y(lower), axes.y(upper), cluster_colour(curve.cluster), 0.16)
    for curve in curves:
        tint = cluster_colour(curve.cluster)
        times, survival = _steps(curve.times, np.array(curve.survival))
        drawing.line(axes.x(times), axes.y(survival), tint, 1.4)
        censored = np.flatnonzero(curve.censored)
        censored = censored[evenly(len(censored), _MOST_TICKS)]
        x, y = axes.x(np.take(curve.times, censored)), axes.y(np.take(curve.survival, censored))
        if len(censored):
            drawing.line(np.repeat(x, 3), (y[:, np.newaxis] + [-2.5, 2.5, np.nan]).ravel(), tint)
    ticks = round_ticks(axes.xs)
    axes.draw_x(drawing, short(time_name, 45), ticks)
    axes.draw_y(drawing, "Survival probability")
    drawing.text(_WIDTH, -8, f"Log-rank {p_phrase(p_value)}", FONT, "end", bold=True)
    _draw_at_risk(drawing, axes, curves, [time for time, _ in ticks])
    return drawing


def _draw_at_risk(drawing: Drawing, axes: Axes, curves: Sequence[Curve], times: list[float]) -> None:
    """A row for each curve, which is its legend too."""
    y = drawing.bottom() + 4
    right = -8 - max(text_width(f"{curve.n_items:,}", SMALL_FONT) for curve in curves) / 2
    left = right - 16 - max(text_width(f"Cluster {curve.cluster}", SMALL_FONT) for curve in curves)
    drawing.text(left, y, "Number at risk", SMALL_FONT, bold=True)
    for curve in curves:
        y += 12
        drawing.line([left, left + 12], y, cluster_colour(curve.cluster), 2.5)
        drawing.text(left + 16, y, f"Cluster {curve.cluster}", SMALL_FONT)
        for time in times:
            drawing.text(float(axes.x(time)), y, f"{at_risk(curve, time):,}", SMALL_FONT, "middle")


def confidence_band(curve: Curve) -> tuple[Floats, Floats]:
    """The pointwise 95% limits, from Greenwood's variance on the log(−log) scale. At 0 and at 1 they are the curve."""
    survival, n_at_risk = np.array(curve.survival), np.array(curve.at_risk, np.float64)
    events = n_at_risk - np.append(n_at_risk[1:], 0) - curve.censored
    inside = (survival > 0) & (survival < 1)
    with np.errstate(all="ignore"):
        variance = np.cumsum(events / (n_at_risk * (n_at_risk - events)))
        spread = np.where(inside, _Z_95 * np.sqrt(variance) / -np.log(survival), 0)
        return survival ** np.exp(spread), survival ** np.exp(-spread)


def at_risk(curve: Curve, time: float) -> int:
    """The items still followed at this time."""
    return [*curve.at_risk, 0][np.searchsorted(curve.times, time)]


def _steps(times: Sequence[float], levels: Floats) -> tuple[Floats, Floats]:
    """The corners of a staircase that starts from 1 at time 0."""
    kept = np.union1d(evenly(len(times), _MOST_STEPS), [len(times) - 1])
    return np.repeat([0, *np.take(times, kept)], 2)[1:], np.repeat([1, *levels[kept]], 2)[:-1]
